#include "solver/deformable.h"

#include <fmt/core.h>

#include "field/folds.h"
#include "ops/arithmetic.h"
#include "ops/pyramid.h"
#include "solver/search.h"

namespace voxflow {
namespace {

/// In voxel-iterations; the rest of a warp takes about as long as six iterations.
double work_of_one_warp(const Level& level, const Options& options) {
  return static_cast<double>(level.fixed.voxels()) * (options.iterations.at(level.number) + 6);
}

void carry_field_up(const Problem& problem, const Level& from, const Level& to) {
  const Planes coarse = problem.workspace.planes(from, problem.options.window).field;
  const LevelPlanes fine = problem.workspace.planes(to, problem.options.window);
  map_field(problem.device, coarse, inverse(to.units_to_world()) * from.units_to_world(), {0 * Mat3{}}, coarse);
  raise_resolution(problem.device, coarse, fine.field, fine.spare_field, fine.unknowns.dual);
}

void remove_folds(const Problem& problem) {
  const Level& finest = problem.levels.back();
  const LevelPlanes planes = problem.workspace.planes(finest, problem.options.window);
  const FoldRepair repair =
      repair_folds(problem.device, planes.field, finest.spacing, planes.spare_field, planes.determinants);
  if (repair.shrunk_to < 1 && problem.observer.warn) {
    problem.observer.warn(
        fmt::format("the field folded so badly that it was scaled to {:.0f}% of its length; try a lower lambda",
                    100 * repair.shrunk_to));
  }
}

/// Reports the share of the work that is done.
class Progress {
 public:
  explicit Progress(const Problem& problem) : problem_(problem) {
    for (const Level& level : problem.levels)
      total_ += problem.options.warps.at(level.number) * work_of_one_warp(level, problem.options);
  }

  void count_warp(const Level& level) {
    if (!problem_.observer.progress) return;
    problem_.device.finish();
    done_ += work_of_one_warp(level, problem_.options);
    problem_.observer.progress(done_ / total_);
  }

 private:
  const Problem& problem_;
  double total_ = 0;
  double done_ = 0;
};

void solve_level(const Problem& problem, const Level& level, const Affine& alignment, Progress& progress,
                 std::vector<WarpEnergy>* energies) {
  const int warps = problem.options.warps.at(level.number);
  LevelSolver solver(problem, level, alignment);
  int warps_done = 0;
  const auto log_energy = [&] {
    if (energies == nullptr) return;
    const Energy energy = solver.current_energy();
    energies->push_back({level.number, warps_done, energy.data, energy.smoothness});
  };
  const auto warp_once = [&] {
    solver.warp_once();
    ++warps_done;
    log_energy();
  };
  log_energy();
  while (warps_done < warps) {
    warp_once();
    progress.count_warp(level);
  }
  if (warps > 0 && &level == search_level(problem.levels, problem.options) &&
      seed_by_search(problem.device, problem.options, level, solver)) {
    while (warps_done < 2 * warps) warp_once();
  }
}

}  // namespace

void solve_deformation(const Problem& problem, const Affine& alignment, std::vector<WarpEnergy>* energies) {
  const auto field_of = [&](const Level& level) {
    return problem.workspace.planes(level, problem.options.window).field;
  };
  const Planes coarsest = field_of(problem.levels.front());
  problem.device.zero(coarsest.buffer, coarsest.bytes());
  Progress progress(problem);
  for (std::size_t i = 0; i < problem.levels.size(); ++i) {
    if (i > 0) carry_field_up(problem, problem.levels[i - 1], problem.levels[i]);
    solve_level(problem, problem.levels[i], alignment, progress, energies);
  }
  const Planes field = field_of(problem.levels.back());
  if (problem.prior != nullptr) problem.device.copy(problem.prior->after(field).buffer, field.buffer, field.bytes());
  if (!problem.options.allow_folds) remove_folds(problem);
}

}  // namespace voxflow
