#include "device/tuning.h"

#include <algorithm>
#include <bit>

namespace voxflow {
namespace {

Schedule best_schedule(const DeviceInfo& device) {
  if (device.suits_rows()) return Schedule::Rows;
  return device.platform.starts_with("NVIDIA") ? Schedule::Fused : Schedule::Tiles;
}

Shape capped(Shape shape, int registers) {
  shape.registers = registers;
  return shape;
}

Shape marching_blur() { return shape_for({32, 16, 1}, 4); }

Tuning tiles(const Shape& shape) {
  // These two have no stencil, and so can work in vectors.
  Tuning tuning{Schedule::Tiles, shape, {{"blur_march", marching_blur()}, {"pyramid", shape_for({32, 8, 4}, 4)}}};
  // Those that compute much for each voxel that they stage do best with several voxels for each work-item.
  const int items = std::min(static_cast<int>(voxel_count(shape.group)), 128);
  for (const char* kernel : {"warp", "jacobian", "linearise"})
    tuning.kernel_shapes[kernel] = shape_for(shape.tile, 1, items);
  return tuning;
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
              {{"iterate", capped(shape_for({32, 24, 1}, 2, 384), 168)},
               {"blur_march", marching_blur()},
               {"warp", shape_for({32, 4, 8}, 1)},
               {"patch_differences", gathering},
               {"linearise_march", capped(shape_for({32, 16, 1}, 2), 128)},
               {"features_march", capped(shape_for({32, 8, 1}, 1), 128)},
               {"compose", gathering}}};
    }
    case Schedule::Tiles:
      break;
  }
  return tiles(shape_for(tile.value_or(Size3{8, 8, 8}), 1));
}

std::vector<Tuning> tuning_candidates(const DeviceInfo& device) {
  if (device.suits_rows()) {
    const auto rows = [](int lanes, int height, int depth) {
      return Tuning{Schedule::Rows, {{lanes, height, depth}, {1, 1, 1}, lanes}};
    };
    return {rows(4, 32, 2), rows(8, 32, 2), rows(8, 8, 8), rows(16, 32, 2)};
  }
  const Tuning usual = choose_tuning(device, Schedule::Fused, {});
  const auto fused = [&](const Shape& shape, const Shape& blur, const Shape& iterate, int iterations) {
    Tuning tuning{Schedule::Fused, shape, {{"blur_march", blur}, {"iterate", iterate}}, iterations};
    for (const char* kernel : {"linearise_march", "features_march"})
      tuning.kernel_shapes[kernel] = usual.shape_of(kernel);
    return tuning;
  };
  return {
      tiles(shape_for({8, 8, 8}, 1)),
      tiles(shape_for({8, 8, 8}, 1, 128)),
      tiles(shape_for({8, 8, 8}, 1, 64)),
      tiles(shape_for({32, 4, 4}, 1)),
      {Schedule::Direct, shape_for({64, 4, 4}, 4)},
      usual,
      fused(shape_for({64, 4, 4}, 4), shape_for({32, 32, 1}, 4), shape_for({32, 16, 1}, 2), 2),
      fused(shape_for({32, 4, 4}, 4), shape_for({32, 16, 1}, 2), shape_for({64, 16, 1}, 4), 1),
      fused(shape_for({64, 4, 2}, 2), capped(shape_for({32, 16, 1}, 4), 128), shape_for({64, 8, 1}, 2), 1),
      fused(shape_for({32, 4, 2}, 1), shape_for({16, 32, 1}, 4), shape_for({16, 16, 1}, 1), 2),
  };
}

}  // namespace voxflow
