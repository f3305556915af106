#pragma once

#include <functional>

#include "core/geometry/box.h"
#include "device/device.h"

namespace voxflow {

/// Device memory that is in use at one time.
struct DeviceNeed {
  std::size_t bytes = 0;
  std::size_t largest_buffer = 0;

  DeviceNeed operator+(const DeviceNeed& other) const {
    return {bytes + other.bytes, std::max(largest_buffer, other.largest_buffer)};
  }
};

/// Of `count` padded planes, in buffers of up to `per_buffer`. No budget holds planes too large to address.
DeviceNeed need_of_planes(const Size3& size, int count, int per_buffer = 3, Format format = Format::Float);

/// How much device memory a job may plan with.
struct DeviceBudget {
  // These two do not depend on what earlier jobs have left on the device, so neither do the blocks.
  static DeviceBudget for_whole_job(const Device& device);
  static DeviceBudget for_blocks(const Device& device);
  /// For a step that runs while its caller may hold buffers.
  static DeviceBudget of_free_memory(const Device& device);

  /// What is kept back from so many bytes, for tables and partial sums.
  static std::size_t reserve_beside(std::size_t bytes) { return bytes / 100 + (1 << 19); }

  bool holds(const DeviceNeed& need) const { return need.bytes <= bytes && need.largest_buffer <= largest_buffer; }

  std::size_t bytes;
  std::size_t largest_buffer;
  std::size_t reserve;
};

/// One piece of a grid. The cores of all blocks cover the grid once.
struct Block {
  Box core;
  Box padded;       ///< The core and its halo.
  DeviceNeed need;  ///< As the stage declared it.
  DeviceBudget budget;
  bool is_smallest;

  /// A block that cannot be split always goes ahead, so that the allocation reports what is lacking.
  bool fits(const DeviceNeed& total) const { return is_smallest || budget.holds(total); }
};

/// Cuts a grid into the largest blocks that fit the device, by halving.
struct Tiler {
  const Device& device;
  Size3 size;
  std::function<DeviceNeed(const Box& padded)> need;
  std::function<Box(const Box& core)> with_halo = std::identity();
  DeviceBudget budget = DeviceBudget::of_free_memory(device);
  int shortest_side = 4;  ///< A core with no longer side is not split.
  std::size_t most_voxels = SIZE_MAX;

  /// Calls `work` on each block, in a fixed order. Where the need depends on the data, `work` asks Block::fits() before
  /// it writes any result, and returns false to be given the halves instead.
  /// Throws a DeviceError if the device cannot hold the smallest block.
  void run(const std::function<bool(const Block&)>& work) const;

  /// For a stage whose declared need is all that it has.
  std::vector<Block> blocks() const;
};

/// A Tiler's `with_halo` for margins of so many voxels, within a grid of this size.
inline auto halo_of(const Size3& margins, const Size3& size) {
  return [=](const Box& core) { return grown(core, margins, size); };
}

}  // namespace voxflow
