#include "solver/deform/level_walk.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/data_term/windows.h"

namespace voxflow {
namespace {

/// Below this, nearly all the work would be on halos.
constexpr int shortest_core = 16;

Box with_halo(const LevelWalk& walk, const Box& core) {
  if (walk.halo == 0) return core;
  const Level& level = walk.level;
  const Vec3 voxels = level.in_voxels(walk.halo);
  Size3 margins;
  for (int axis = 0; axis < 3; ++axis) margins[axis] = static_cast<int>(std::ceil(voxels[axis]));
  Box box = grown(core, margins, level.fixed.size);
  // The windows and the step's cells must lie where they do on the whole level.
  const Cells cells = step_cells(walk.job.options, level);
  const Windows windows(level.fixed.size, level.in_voxels(walk.job.options.window));
  for (const int axis : {1, 2}) {
    const int excess = box.first[axis] % std::lcm(windows.stride[axis - 1], cells.stride[axis - 1]);
    box.first[axis] -= excess;
    box.size[axis] += excess;
  }
  return box;
}

/// Covers where the vectors in a box of `field`, and `travel` more, can take the voxels of `grid`.
Grid reached_from(Grid grid, const Level& level, const StoredPlanes& field, const Box& box, double travel) {
  Vec3 low;
  for (int axis = 0; axis < 3; ++axis) {
    // A field that is not finite is refused later.
    const auto in_voxels = [&](double units) { return std::clamp(units / level.spacing[axis], -1e6, 1e6); };
    const auto [least, greatest] = field.range(axis, box);
    const double farther = grid.size[axis] > 1 ? travel : 0;
    low[axis] = in_voxels(least - farther);
    grid.size[axis] += static_cast<int>(std::ceil(std::max(in_voxels(greatest + farther) - low[axis], 0.0)));
  }
  grid.origin = grid.index_to_world()(low);
  return grid;
}

/// The voxels of the moving volume and of the initial field that a block can meet.
struct Reach {
  Box moving;
  Box rest;
};

Reach reach_of(const LevelWalk& walk, const Box& padded, const Box& core) {
  const Level& level = walk.level;
  // A whole level gets all, unless it is too small to be split if that does not fit.
  if (walk.job.is_resident || (core.size == level.fixed.size && std::ranges::max(core.size) > shortest_core))
    return {whole(level.moving.size), core};
  Grid reached = reached_from(cropped(level.fixed, padded), level, walk.field, padded, walk.travel);
  Box rest;
  if (walk.rest) {
    // The halo is room enough for the core's travel, and its own rim does not count.
    rest = box_covering(level.fixed, reached_from(cropped(level.fixed, core), level, walk.field, padded, walk.halo), 1);
    reached = reached_from(reached, level, walk.rest, rest, 0);
  }
  constexpr int cubic_reach = 3;
  return {box_covering(level.moving, reached, cubic_reach, walk.alignment), rest};
}

}  // namespace

std::size_t LevelWalk::visit(const std::function<void(const LevelTask&, const Box&, const Box&)>& work) const {
  const auto load_and_work = [&](const Box& core) {
    const Box padded = with_halo(*this, core);
    const Reach reach = reach_of(*this, padded, core);
    Level block = level;
    block.fixed = cropped(level.fixed, padded);
    block.moving = cropped(level.moving, reach.moving);
    LevelTask task{job.device, job.options, job.format, block, block.to_moving(alignment), field.load(padded)};
    task.initial_field = {rest.load(reach.rest), relative_to(reach.rest, padded).first};
    task.data.reserve(data.size());
    for (const Comparison& each : data)
      task.data.push_back({each.term.get(), each.fixed.load(padded), each.moving.load(reach.moving)});
    work(task, padded, core);
  };
  return job.for_each_block(level.fixed.size, load_and_work, shortest_core);
}

}  // namespace voxflow
