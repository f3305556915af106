#pragma once

#include "solver/blocks/block_images.h"
#include "solver/deform/level_solver.h"

namespace voxflow {

/// One block of a level on the device, with its images and its field in the workspace.
struct LoadedBlock {
  Box core;
  Box padded;   ///< The core and its halo.
  Level level;  ///< With both grids cut to the block.
  const Workspace& workspace;
  std::vector<ChannelImages> channels;
  InitialField initial_field;
};

/// Takes one level through the device in the largest blocks that fit.
struct BlockWalk {
  const BlockJob& job;
  const Level& level;
  std::span<const HostChannel> channels;
  Affine alignment;
  std::function<HostPlanes(const Box&)> field_in;  ///< In the level's units.
  double halo = 0;                                 ///< In units.
  double travel = 0;                               ///< How much farther the field may come to point, in units.
  HostPlanes rest{};                               ///< Of an initial field, on this level; may be empty.

  void visit(const std::function<void(const LoadedBlock&)>& work) const;
};

/// Throws a DeviceError unless the device holds the smallest block of a walk with this halo, on each level.
void require_room_for_blocks(const BlockJob& job, const std::vector<Level>& levels, std::size_t channels,
                             bool has_initial_field, double halo);

}  // namespace voxflow
