#pragma once

#include "solver/blocks/host_planes.h"
#include "solver/memory/memory_plan.h"
#include "solver/pyramid/image_pyramid.h"

namespace voxflow {

/// What the stages of a registration in blocks share.
struct BlockJob {
  Device& device;
  const Options& options;
  Format format;
  MemoryBudget budget;

  /// Blocks that cover `size`, and fit with `voxel_bytes` for each voxel of `needed(block)`.
  std::vector<Box> blocks(const Size3& size, std::size_t voxel_bytes,
                          const std::function<Box(const Box&)>& needed) const;
};

/// A MaskedImage on the host.
struct HostImage {
  HostPlanes image;
  HostPlanes mask{};
};

struct HostChannel {
  HostImage fixed;
  HostImage moving;
  ChannelUse use{};
};

/// Does what ImagePyramid::prepare() does, with the percentiles of the whole volumes.
std::vector<HostChannel> prepare_in_blocks(const BlockJob& job, const Pair& pair, const Warn& warn);

/// Gives what ImagePyramid::at() gives.
HostChannel reduce_in_blocks(const BlockJob& job, const HostChannel& full, const Level& level);

/// Gives what rest_of() gives.
HostPlanes rest_in_blocks(const BlockJob& job, const Field& field, const Affine& alignment, const Level& finest);

/// A field of the finest level, on the grid and in the units of `level`. An empty one stays so.
HostPlanes reduce_in_blocks(const BlockJob& job, const HostPlanes& field, const Level& finest, const Level& level);

}  // namespace voxflow
