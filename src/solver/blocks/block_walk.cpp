#include "solver/blocks/block_walk.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

/// Below this, nearly all the work would be on halos.
constexpr int shortest_core = 16;

Box with_halo(const Box& core, const Level& level, double halo, double window) {
  const Vec3 voxels = level.in_voxels(halo);
  Size3 margins;
  for (int axis = 0; axis < 3; ++axis) margins[axis] = static_cast<int>(std::ceil(voxels[axis]));
  Box box = grown(core, margins, level.fixed.size);
  // The windows must lie where they do on the whole level.
  const Windows windows(level.fixed.size, level.in_voxels(window));
  for (const int axis : {1, 2}) {
    const int excess = halo > 0 ? box.first[axis] % windows.stride[axis - 1] : 0;
    box.first[axis] -= excess;
    box.size[axis] += excess;
  }
  return box;
}

Level level_within(Level level, const Box& fixed, const Box& moving) {
  level.fixed = cropped(level.fixed, fixed);
  level.moving = cropped(level.moving, moving);
  return level;
}

Level smallest_block(const Level& level, double halo, double window) {
  Box core;
  for (int axis = 0; axis < 3; ++axis) {
    core.size[axis] = std::min(shortest_core, level.fixed.size[axis]);
    core.first[axis] = (level.fixed.size[axis] - core.size[axis]) / 2;
  }
  return level_within(level, with_halo(core, level, halo, window), {});
}

Workspace block_workspace(const BlockJob& job, const Level& block, std::size_t channels) {
  return {block.fixed, block.moving, {block}, job.options, job.format, job.device.tuning(), channels > 1};
}

/// Besides the workspace, which holds the first channel's images.
std::size_t image_bytes(const BlockJob& job, const Level& block, std::size_t planes) {
  return planes * (Planes{{}, Layout(block.fixed.size), 1, job.format}.bytes() +
                   Planes{{}, Layout(block.moving.size), 1, job.format}.bytes());
}

bool block_fits(const BlockWalk& walk, const Level& block) {
  if (!Layout::can_hold(block.fixed.size) || !Layout::can_hold(block.moving.size)) return false;
  std::size_t planes = walk.channels.size() - 1;
  for (const HostChannel& channel : walk.channels) planes += channel.fixed.mask || channel.moving.mask ? 1 : 0;
  const Workspace workspace = block_workspace(walk.job, block, walk.channels.size());
  return walk.job.budget.holds(workspace.bytes() + image_bytes(walk.job, block, planes), workspace.largest_buffer());
}

/// The moving voxels that the block can meet.
Box moving_reach(const BlockWalk& walk, const Box& box, const HostPlanes& field) {
  Grid reached = cropped(walk.level.fixed, box);
  Vec3 low;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [least, greatest] = std::ranges::minmax(field[axis]);
    if (!std::isfinite(least + greatest)) return whole(walk.level.moving.size);
    const double per_unit = 1 / walk.level.spacing[axis];
    const double travel = box.size[axis] > 1 ? walk.travel : 0;
    low[axis] = per_unit * (least - travel);
    reached.size[axis] += static_cast<int>(std::min(std::ceil(per_unit * (greatest - least + 2 * travel)), 1e6));
  }
  reached.origin = reached.index_to_world()(low);
  constexpr int cubic_reach = 3;
  return box_covering(walk.level.moving, reached, cubic_reach, walk.alignment);
}

void run_block(const BlockWalk& walk, const Box& core, const Box& padded, const Box& moving, const HostPlanes& field,
               const std::function<void(const LoadedBlock&)>& work) {
  const BlockJob& job = walk.job;
  const Level level = level_within(walk.level, padded, moving);
  Workspace workspace = block_workspace(job, level, walk.channels.size());
  workspace.allocate(job.device);
  const Buffer& dense = workspace.buffer(Workspace::Dual);
  LoadedBlock block{core, padded, level, workspace, {}};
  const auto loaded = [&](const HostImage& host, const Box& box, Workspace::Slot slot) {
    MaskedImage image{workspace.view(slot, box.size, 1, job.format)};
    if (!block.channels.empty()) image.image = job.device.allocate(box.size, 1, job.format);
    host.image.load(job.device, box, dense, image.image);
    if (host.mask) {
      image.mask = job.device.allocate(box.size, 1, job.format);
      host.mask.load(job.device, box, dense, image.mask);
    }
    return image;
  };
  for (const HostChannel& channel : walk.channels) {
    block.channels.push_back({loaded(channel.fixed, padded, Workspace::FixedImage),
                              loaded(channel.moving, moving, Workspace::MovingImage), channel.use});
  }
  field.load(job.device, whole(padded.size), dense, workspace.planes(level, job.options.window).field);
  work(block);
}

/// False if the block must be split first.
bool try_block(const BlockWalk& walk, const Box& core, const std::function<void(const LoadedBlock&)>& work) {
  const Box padded = with_halo(core, walk.level, walk.halo, walk.job.options.window);
  const bool must_do = std::ranges::max(core.size) <= shortest_core;
  if (!must_do && !block_fits(walk, level_within(walk.level, padded, {}))) return false;
  const HostPlanes field = walk.field_in(padded);
  const bool is_whole = padded.size == walk.level.fixed.size && block_fits(walk, walk.level);
  const Box moving = is_whole ? whole(walk.level.moving.size) : moving_reach(walk, padded, field);
  if (!must_do && !block_fits(walk, level_within(walk.level, padded, moving))) return false;
  run_block(walk, core, padded, moving, field, work);
  return true;
}

void walk_from(const BlockWalk& walk, const Box& core, const std::function<void(const LoadedBlock&)>& work) {
  if (try_block(walk, core, work)) return;
  for (const Box& half : halves(core)) walk_from(walk, half, work);
}

}  // namespace

void BlockWalk::visit(const std::function<void(const LoadedBlock&)>& work) const {
  walk_from(*this, whole(level.fixed.size), work);
}

void require_room_for_blocks(const BlockJob& job, const std::vector<Level>& levels, std::size_t channels, double halo) {
  std::size_t bytes = 0;
  std::size_t largest_buffer = 0;
  for (const Level& level : levels) {
    const Level block = smallest_block(level, halo, job.options.window);
    const Workspace workspace = block_workspace(job, block, channels);
    bytes = std::max(bytes, workspace.bytes() + image_bytes(job, block, channels - 1));
    largest_buffer = std::max(largest_buffer, workspace.largest_buffer());
  }
  job.device.require_memory(bytes + job.budget.reserve, largest_buffer);
}

}  // namespace voxflow
