#include "ops/march.h"

#include <algorithm>
#include <cstdint>

namespace voxflow {

MarchPlan plan_march(const DeviceInfo& device, const Shape& shape, const Size3& size, const MarchColumn& column) {
  // Work-groups run in waves that keep each compute unit busy, and a wave takes as long as one march.
  constexpr std::size_t busy_items = 512;
  const auto wave =
      static_cast<std::int64_t>(device.compute_units * std::max<std::size_t>(busy_items / voxel_count(shape.group), 1));
  MarchPlan plan{{pieces(size[0], column.width), pieces(size[1], column.height), column.copies}, size[2]};
  const auto columns = static_cast<std::int64_t>(voxel_count(plan.groups));
  const auto duration = [&](int slices) {
    return (columns * pieces(size[2], slices) + wave - 1) / wave * (slices + column.wasted_slices);
  };
  for (int slices = size[2]; slices > 1;) {
    slices = pieces(size[2], pieces(size[2], slices - 1));
    if (duration(slices) < duration(plan.slices)) plan.slices = slices;
  }
  plan.groups[2] *= pieces(size[2], plan.slices);
  return plan;
}

}  // namespace voxflow
