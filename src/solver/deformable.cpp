#include "solver/deformable.h"

#include <fmt/core.h>

#include "field/folds.h"
#include "ops/arithmetic.h"
#include "ops/pyramid.h"
#include "solver/level_solver.h"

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

}  // namespace

void solve_deformation(const Problem& problem, const Affine& alignment, std::vector<WarpEnergy>* energies) {
  const auto& [device, options, levels, workspace, fixed, moving, observer] = problem;
  double work = 0;
  double work_done = 0;
  for (const Level& level : levels) work += options.warps.at(level.number) * work_of_one_warp(level, options);

  const Level* coarser = nullptr;
  for (const Level& level : levels) {
    const LevelPlanes planes = workspace.planes(level, options.window);
    if (coarser != nullptr) {
      carry_field_up(problem, *coarser, level);
    } else {
      device.zero(planes.field.buffer, planes.field.bytes());
    }
    coarser = &level;

    const MaskedImage fixed_level = fixed.at(level.fixed.size);
    const MaskedImage moving_level = moving.at(level.moving.size);
    LevelSolver solver(device, options, level, planes, fixed_level, moving_level, alignment);
    const auto log_energy = [&](int warps_done) {
      if (energies == nullptr) return;
      const Energy energy = solver.current_energy();
      energies->push_back({level.number, warps_done, energy.data, energy.smoothness});
    };
    log_energy(0);
    for (int warp = 1; warp <= options.warps.at(level.number); ++warp) {
      solver.warp_once();
      log_energy(warp);
      if (observer.progress) {
        device.finish();
        work_done += work_of_one_warp(level, options);
        observer.progress(work_done / work);
      }
    }
  }
  if (!options.allow_folds) remove_folds(problem);
}

}  // namespace voxflow
