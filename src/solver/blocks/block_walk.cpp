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

std::size_t field_bytes(const Size3& size) { return Planes{{}, Layout(size), 3}.bytes(); }

/// `rest` is the part of the initial field that the block takes, if the walk has one.
bool block_fits(const BlockWalk& walk, const Level& block, const Box& rest) {
  if (!std::ranges::all_of(std::array{block.fixed.size, block.moving.size, rest.size}, Layout::can_hold)) return false;
  std::size_t planes = walk.channels.size() - 1;
  for (const HostChannel& channel : walk.channels) planes += channel.fixed.mask || channel.moving.mask ? 1 : 0;
  const Workspace workspace = block_workspace(walk.job, block, walk.channels.size());
  const std::size_t initial_field = walk.rest ? field_bytes(rest.size) + field_bytes(block.fixed.size) : 0;
  return walk.job.budget.holds(workspace.bytes() + image_bytes(walk.job, block, planes) + initial_field,
                               std::max(workspace.largest_buffer(), walk.rest ? field_bytes(rest.size) : 0));
}

/// Covers where the vectors of `field`, and `travel` more, can take the voxels of `grid`.
Grid reached_from(Grid grid, const Level& level, const HostPlanes& field, double travel) {
  Vec3 low;
  for (int axis = 0; axis < 3; ++axis) {
    // These take NaN too; a field that is not finite is refused later.
    const auto in_voxels = [&](double units) { return std::fmin(std::fmax(units / level.spacing[axis], -1e6), 1e6); };
    const auto [least, greatest] = std::ranges::minmax(field[axis]);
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

Reach reach_of(const BlockWalk& walk, const Box& core, const Box& padded, const HostPlanes& field) {
  const Level& level = walk.level;
  if (padded.size == level.fixed.size && block_fits(walk, level, padded)) return {whole(level.moving.size), padded};
  // The halo is room enough for the core's travel, and its own rim does not count.
  const Box rest = box_covering(level.fixed, reached_from(cropped(level.fixed, core), level, field, walk.halo), 1);
  Grid reached = reached_from(cropped(level.fixed, padded), level, field, walk.travel);
  if (walk.rest) reached = reached_from(reached, level, walk.rest.crop(rest), 0);
  constexpr int cubic_reach = 3;
  return {box_covering(level.moving, reached, cubic_reach, walk.alignment), rest};
}

void run_block(const BlockWalk& walk, const Box& core, const Box& padded, const Reach& reach, const HostPlanes& field,
               const std::function<void(const LoadedBlock&)>& work) {
  const BlockJob& job = walk.job;
  const Level level = level_within(walk.level, padded, reach.moving);
  InitialField initial_field;
  if (walk.rest) {
    initial_field = {walk.rest.load(job.device, reach.rest, Format::Float), job.device.allocate(padded.size, 3),
                     relative_to(reach.rest, padded).first};
  }
  Workspace workspace = block_workspace(job, level, walk.channels.size());
  workspace.allocate(job.device);
  const Buffer& dense = workspace.buffer(Workspace::Dual);
  LoadedBlock block{core, padded, level, workspace, {}, initial_field};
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
                              loaded(channel.moving, reach.moving, Workspace::MovingImage), channel.use});
  }
  field.load(job.device, whole(padded.size), dense, workspace.planes(level, job.options.window).field);
  work(block);
}

/// False if the block must be split first.
bool try_block(const BlockWalk& walk, const Box& core, const std::function<void(const LoadedBlock&)>& work) {
  const Box padded = with_halo(core, walk.level, walk.halo, walk.job.options.window);
  const bool must_do = std::ranges::max(core.size) <= shortest_core;
  if (!must_do && !block_fits(walk, level_within(walk.level, padded, {}), padded)) return false;
  const HostPlanes field = walk.field_in(padded);
  const Reach reach = reach_of(walk, core, padded, field);
  if (!must_do && !block_fits(walk, level_within(walk.level, padded, reach.moving), reach.rest)) return false;
  run_block(walk, core, padded, reach, field, work);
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

void require_room_for_blocks(const BlockJob& job, const std::vector<Level>& levels, std::size_t channels,
                             bool has_initial_field, double halo) {
  std::size_t bytes = 0;
  std::size_t largest_buffer = 0;
  for (const Level& level : levels) {
    const Level block = smallest_block(level, halo, job.options.window);
    const Workspace workspace = block_workspace(job, block, channels);
    // Without warps a block has no halo, which leaves more room than the initial field takes.
    const std::size_t fields = has_initial_field && job.options.warps.at(level.number) > 0 ? 2 : 0;
    bytes = std::max(
        bytes, workspace.bytes() + image_bytes(job, block, channels - 1) + fields * field_bytes(block.fixed.size));
    largest_buffer = std::max(largest_buffer, workspace.largest_buffer());
  }
  job.device.require_memory(bytes + job.budget.reserve, largest_buffer);
}

}  // namespace voxflow
