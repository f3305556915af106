#include "device/tiler.h"

#include <algorithm>
#include <stdexcept>

namespace voxflow {

DeviceNeed need_of_planes(const Size3& size, int count, int per_buffer, Format format) {
  if (!Layout::can_hold(size)) return {voxel_count(size) * count * sizeof(float), SIZE_MAX};
  const std::size_t plane = Planes{{}, Layout(size), 1, format}.bytes();
  return {plane * count, plane * std::min(count, per_buffer)};
}

DeviceBudget DeviceBudget::for_whole_job(const Device& device) {
  // The driver and other programs take some of what a device reports.
  const std::size_t limit = std::min(device.memory_limit(), device.info().memory_bytes / 20 * 19);
  const std::size_t reserve = std::min(limit, reserve_beside(limit));
  return {limit - reserve, device.info().largest_buffer_bytes, reserve};
}

DeviceBudget DeviceBudget::for_blocks(const Device& device) {
  DeviceBudget budget = for_whole_job(device);
  // The host holds the volumes as well.
  if (device.info().shares_host_memory)
    budget.bytes = std::min({budget.bytes, device.info().memory_bytes / 4, device.info().host_memory_bytes / 4});
  return budget;
}

DeviceBudget DeviceBudget::of_free_memory(const Device& device) {
  const std::size_t free = device.free_bytes();
  const std::size_t reserve = std::min(free / 2, reserve_beside(free));
  return {free - reserve, device.info().largest_buffer_bytes, reserve};
}

void Tiler::run(const std::function<bool(const Block&)>& work) const {
  for (std::vector<Box> pending{whole(size)}; !pending.empty();) {
    const Box core = pending.back();
    pending.pop_back();
    const Box padded = with_halo(core);
    const Block block{core, padded, need(padded), budget, std::ranges::max(core.size) <= shortest_side};
    if (block.is_smallest) {
      device.require_memory(block.need.bytes, block.need.largest_buffer);
      if (!work(block)) throw std::logic_error("a stage refused a block that cannot be split");
    } else if (core.voxels() > most_voxels || !budget.holds(block.need) || !work(block)) {
      std::ranges::reverse_copy(halves(core), std::back_inserter(pending));
    }
  }
}

std::vector<Block> Tiler::blocks() const {
  std::vector<Block> all;
  run([&](const Block& block) {
    all.push_back(block);
    return true;
  });
  return all;
}

}  // namespace voxflow
