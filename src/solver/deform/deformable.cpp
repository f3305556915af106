#include "solver/deform/deformable.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "field/folds.h"
#include "solver/deform/level_walk.h"
#include "solver/deform/search.h"
#include "solver/pyramid/rescale.h"

namespace voxflow {
namespace {

/// In units. One warp's smoothing reaches about 20, and what comes from farther has faded.
constexpr double block_halo = 24;

/// Reports the share of the work that is done.
class Progress {
 public:
  Progress(const SolverJob& job, std::span<const Level> levels, const Observer& observer)
      : job_(job), observer_(observer) {
    for (const Level& level : levels)
      total_ += job.options.warps.at(level.number) * work_of_warp(level, level.fixed.voxels());
  }

  void count_warp(const Level& level, std::size_t voxels) {
    if (!observer_.progress || job_.device.is_rehearsing()) return;
    job_.device.finish();
    done_ += work_of_warp(level, voxels);
    observer_.progress(done_ / total_);
  }

 private:
  /// In voxel-iterations; the rest of a warp takes about as long as six iterations.
  double work_of_warp(const Level& level, std::size_t voxels) const {
    return static_cast<double>(voxels) * (job_.options.iterations.at(level.number) + 6);
  }

  const SolverJob& job_;
  const Observer& observer_;
  double total_ = 0;
  double done_ = 0;
};

/// Runs the level's warps, and as many again if it `searches` and finds something. `energies` may be null.
void run_warps(const LevelTask& task, bool searches, const std::function<void()>& after_warp,
               std::vector<WarpEnergy>* energies) {
  const bool is_rehearsal = task.device.is_rehearsing();
  // All warps between the first and the last lease alike.
  const int warps = std::min(task.options.warps.at(task.level.number), is_rehearsal ? 3 : INT_MAX);
  LevelSolver solver(task);
  int warps_done = 0;
  const auto log_energy = [&] {
    if (energies == nullptr) return;
    const Energy energy = solver.current_energy();
    if (!is_rehearsal) energies->push_back({task.level.number, warps_done, energy.data, energy.smoothness});
  };
  const auto warp_once = [&] {
    solver.warp_once(++warps_done % warps == 0 ? Dual::Dropped : Dual::Kept);
    log_energy();
  };
  log_energy();
  while (warps_done < warps) {
    warp_once();
    after_warp();
  }
  if (warps > 0 && searches && seed_by_search(task)) {
    while (warps_done < 2 * warps) warp_once();
  }
}

}  // namespace

Deformation solve_levels(const SolverJob& job, std::span<const Comparison> data, std::span<const Level> levels,
                         const Affine& alignment, const Field* initial_field, const Observer& observer,
                         bool logs_energy) {
  const Options& options = job.options;
  const Level& last = levels.back();
  const StoredPlanes rest = initial_field != nullptr ? rest_of(job, *initial_field, alignment, last) : StoredPlanes();
  Progress progress(job, levels, observer);
  Deformation result{StoredPlanes::zero_field(job, levels.front().fixed.size)};
  for (const Level& level : levels) {
    if (&level != &levels.front()) result.field = raised_field(job, result.field, *(&level - 1), level);
    std::vector<Comparison> own_data;
    own_data.reserve(data.size());
    for (const Comparison& comparison : data) {
      if (level.number >= comparison.finest_level) own_data.push_back(reduced(job, comparison, level));
    }
    const int warps = options.warps.at(level.number);
    LevelWalk walk{job, level, own_data, alignment, result.field};
    if (warps > 0 || logs_energy || &level == &last) walk.rest = reduced_field(job, rest, last, level);
    walk.halo = warps > 0 ? block_halo : 0;
    walk.travel = std::min(walk.halo, options.cap > 0 ? options.cap * warps : INFINITY);

    // Each block starts from the field as it was before its neighbours moved.
    result.field = {job, level.fixed.size, 3, Format::Float};
    const bool searches = &level == search_level(levels, options);
    result.blocks = walk.visit([&](const LevelTask& task, const Box& padded, const Box& core) {
      const bool is_whole = core.size == level.fixed.size;
      run_warps(
          task, searches && is_whole, [&] { progress.count_warp(level, core.voxels()); },
          logs_energy && is_whole ? &result.energies : nullptr);
      result.field.store(&level == &last ? task.initial_field.after(job.device, level, task.field) : task.field, padded,
                         core);
    });
    if (searches && result.blocks > 1 && observer.warn)
      observer.warn("the search is left out, as its level does not fit the device's memory whole");
  }
  return result;
}

void remove_folds(const SolverJob& job, const Level& level, const Warn& warn, StoredPlanes& field) {
  // A repair changes the halo too, where it may fold a neighbour; so the last round must find nothing.
  constexpr int most_rounds = 20;
  for (int round = 0; round < most_rounds; ++round) {
    bool has_repaired = false;
    const std::size_t blocks = job.for_each_block(field.size(), [&](const Box& core) {
      const Box box = grown(core, {8, 8, 8}, field.size());
      const Planes part = field.load(box);
      const FoldRepair repair = repair_folds(job.device, part, level.spacing);
      if (repair.passes == 0 && !job.device.is_rehearsing()) return;
      field.store(part, box, box);
      has_repaired = has_repaired || repair.passes > 0;
      if (repair.shrunk_to == 1 || !warn) return;
      warn(fmt::format("the field folded so badly that it was scaled to {:.0f}% of its length; try a lower lambda",
                       100 * repair.shrunk_to));
    });
    if (blocks == 1 || !has_repaired) return;
  }
  throw DeviceError("the field folds too badly to be repaired in blocks; try a lower lambda, or more device memory");
}

}  // namespace voxflow
