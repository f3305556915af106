#include "device/tuning.h"

#include <algorithm>
#include <bit>

namespace voxflow {
namespace {

Schedule best_schedule(const DeviceInfo& device) {
  if (device.is_cpu) return Schedule::Rows;
  return device.platform.starts_with("NVIDIA") ? Schedule::Fused : Schedule::Tiles;
}

Shape capped(Shape shape, int registers) {
  shape.registers = registers;
  return shape;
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
    case Schedule::Fused: {
      // Measured on the H100 and H200. Gathers do best with one voxel for each work-item.
      const Shape gathering = shape_for({32, 4, 2}, 1);
      return {Schedule::Fused,
              shape_for(tile.value_or(Size3{128, 2, 2}), 4),
              {{"iterate", capped(shape_for({32, 16, 1}, 2), 128)},
               {"blur_march", shape_for({32, 16, 1}, 4)},
               {"warp", gathering},
               {"patch_differences", gathering},
               {"linearise_features", shape_for({64, 4, 2}, 2)},
               {"compose", gathering}}};
    }
    case Schedule::Tiles:
      break;
  }
  return {Schedule::Tiles, shape_for(tile.value_or(Size3{8, 8, 8}), 1)};
}

std::vector<Tuning> tuning_candidates(const DeviceInfo& device) {
  if (device.is_cpu) {
    const auto rows = [](int lanes, int height, int depth) {
      return Tuning{Schedule::Rows, {{lanes, height, depth}, {1, 1, 1}, lanes}};
    };
    return {rows(4, 32, 2), rows(8, 32, 2), rows(8, 8, 8), rows(16, 32, 2)};
  }
  const auto fused = [](const Shape& shape, const Shape& blur, const Shape& iterate, int iterations) {
    return Tuning{Schedule::Fused, shape, {{"blur_march", blur}, {"iterate", iterate}}, iterations};
  };
  return {
      {Schedule::Tiles, shape_for({8, 8, 8}, 1)},
      {Schedule::Tiles, shape_for({8, 8, 8}, 1, 128)},
      {Schedule::Tiles, shape_for({8, 8, 8}, 1, 64)},
      {Schedule::Tiles, shape_for({32, 4, 4}, 1)},
      {Schedule::Direct, shape_for({64, 4, 4}, 4)},
      choose_tuning(device, Schedule::Fused, {}),
      fused(shape_for({64, 4, 4}, 4), shape_for({32, 32, 1}, 4), shape_for({32, 16, 1}, 2), 2),
      fused(shape_for({32, 4, 4}, 4), shape_for({32, 16, 1}, 2), shape_for({64, 16, 1}, 4), 1),
      fused(shape_for({64, 4, 2}, 2), capped(shape_for({32, 16, 1}, 4), 128), shape_for({64, 8, 1}, 2), 1),
      fused(shape_for({32, 4, 2}, 1), shape_for({16, 32, 1}, 4), shape_for({16, 16, 1}, 1), 2),
  };
}

}  // namespace voxflow
