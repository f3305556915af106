#include "device/tuning.h"

#include <algorithm>
#include <bit>

namespace voxflow {
namespace {

Schedule best_schedule(const DeviceInfo& device) {
  if (device.is_cpu) return Schedule::Rows;
  return device.platform.starts_with("NVIDIA") ? Schedule::Direct : Schedule::Tiles;
}

}  // namespace

const Shape& Tuning::shape_of(std::string_view kernel) const {
  const auto found = kernel_shapes.find(kernel);
  return found == kernel_shapes.end() ? shape : found->second;
}

Tuning choose_tuning(const DeviceInfo& device, std::optional<Schedule> schedule, std::optional<Size3> tile) {
  switch (schedule.value_or(tile ? Schedule::Tiles : best_schedule(device))) {
    case Schedule::Rows: {
      const int lanes =
          static_cast<int>(std::bit_floor(std::clamp(static_cast<unsigned>(device.float_lanes), 4U, 16U)));
      const Size3 rows = tile.value_or(Size3{lanes, 32, 2});
      return {Schedule::Rows, {{lanes, rows[1], rows[2]}, {1, 1, 1}, lanes}};
    }
    case Schedule::Direct:
      return {Schedule::Direct, shape_for(tile.value_or(Size3{64, 4, 4}), 4)};
    case Schedule::Tiles:
      break;
  }
  return {Schedule::Tiles, shape_for(tile.value_or(Size3{8, 8, 8}), 1)};
}

}  // namespace voxflow
