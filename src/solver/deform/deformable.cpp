#include "solver/deform/deformable.h"

#include <fmt/core.h>

#include "ops/basic/arithmetic.h"
#include "ops/image/pyramid.h"
#include "solver/deform/search.h"

namespace voxflow {
namespace {

void carry_field_up(const Problem& problem, const Level& from, const Level& to) {
  const Planes coarse = problem.workspace.planes(from, problem.options.window).field;
  const LevelPlanes fine = problem.workspace.planes(to, problem.options.window);
  map_field(problem.device, coarse, to.units_from(from), {0 * Mat3{}}, coarse);
  raise_resolution(problem.device, coarse, fine.field, fine.spare_field, fine.unknowns.dual);
}

void remove_folds(const Problem& problem) {
  const Level& finest = problem.levels.back();
  const LevelPlanes planes = problem.workspace.planes(finest, problem.options.window);
  warn_of_shrinking(repair_folds(problem.device, planes.field, finest.spacing, planes.spare_field, planes.determinants),
                    problem.observer.warn);
}

/// Brings the finest level's `rest` to this one, in the buffers of `room`. Overwrites `spare_field` and the dual.
InitialField initial_field_on(const Problem& problem, const Level& level, const Planes& rest,
                              const InitialField& room) {
  if (!rest) return {};
  const LevelPlanes planes = problem.workspace.planes(level, problem.options.window);
  const Planes reduced = room.rest.like(planes.field);
  reduce_resolution(problem.device, rest, reduced, planes.spare_field, planes.unknowns.dual);
  map_field(problem.device, reduced, level.units_from(problem.levels.back()), {0 * Mat3{}}, reduced);
  return {reduced, room.total.like(planes.field)};
}

LevelTask task_of(const Problem& problem, const Level& level, const Affine& alignment,
                  const std::vector<ChannelUse>& uses, const InitialField& initial_field) {
  LevelTask task{problem.device, problem.options, level, problem.workspace.planes(level, problem.options.window), {},
                 alignment,      initial_field};
  const auto add = [&](ImagePyramid& fixed, ImagePyramid& moving) {
    task.channels.push_back({fixed.at(level.fixed.size), moving.at(level.moving.size), uses[task.channels.size()]});
  };
  add(problem.fixed, problem.moving);
  for (ChannelPyramids& channel : problem.further_channels) add(channel.fixed, channel.moving);
  return task;
}

}  // namespace

Progress::Progress(Device& device, const Options& options, const std::vector<Level>& levels, const Observer& observer)
    : device_(device), options_(options), observer_(observer) {
  for (const Level& level : levels)
    total_ += options.warps.at(level.number) * work_of_warp(level, level.fixed.voxels());
}

// In voxel-iterations; the rest of a warp takes about as long as six iterations.
double Progress::work_of_warp(const Level& level, std::size_t voxels) const {
  return static_cast<double>(voxels) * (options_.iterations.at(level.number) + 6);
}

void Progress::count_warp(const Level& level, std::size_t voxels) {
  if (!observer_.progress) return;
  device_.finish();
  done_ += work_of_warp(level, voxels);
  observer_.progress(done_ / total_);
}

void warn_of_shrinking(const FoldRepair& repair, const Warn& warn) {
  if (repair.shrunk_to == 1 || !warn) return;
  warn(fmt::format("the field folded so badly that it was scaled to {:.0f}% of its length; try a lower lambda",
                   100 * repair.shrunk_to));
}

void solve_level(const LevelTask& task, bool searches, const std::function<void()>& after_warp,
                 std::vector<WarpEnergy>* energies) {
  const Level& level = task.level;
  const int warps = task.options.warps.at(level.number);
  LevelSolver solver(task);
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
    after_warp();
  }
  if (warps > 0 && searches && seed_by_search(task.device, task.options, level, solver)) {
    while (warps_done < 2 * warps) warp_once();
  }
}

void solve_deformation(const Problem& problem, const std::vector<ChannelUse>& uses, const Affine& alignment,
                       std::vector<WarpEnergy>* energies) {
  const auto field_of = [&](const Level& level) {
    return problem.workspace.planes(level, problem.options.window).field;
  };
  const Level& finest = problem.levels.back();
  InitialField initial_field;
  Planes rest;
  if (problem.initial_field != nullptr) {
    initial_field = {problem.device.allocate(finest.fixed.size, 3), problem.device.allocate(finest.fixed.size, 3)};
    rest = rest_of(problem.device, *problem.initial_field, alignment, finest);
  }
  const Planes coarsest = field_of(problem.levels.front());
  problem.device.zero(coarsest.buffer, coarsest.bytes());
  Progress progress(problem.device, problem.options, problem.levels, problem.observer);
  for (std::size_t i = 0; i < problem.levels.size(); ++i) {
    const Level& level = problem.levels[i];
    if (i > 0) carry_field_up(problem, problem.levels[i - 1], level);
    initial_field = initial_field_on(problem, level, rest, initial_field);
    solve_level(
        task_of(problem, level, alignment, uses, initial_field),
        &level == search_level(problem.levels, problem.options),
        [&] { progress.count_warp(level, level.fixed.voxels()); }, energies);
  }
  const Planes field = field_of(finest);
  if (rest) problem.device.copy(initial_field.after(problem.device, finest, field).buffer, field.buffer, field.bytes());
  if (!problem.options.allow_folds) remove_folds(problem);
}

}  // namespace voxflow
