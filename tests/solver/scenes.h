#pragma once
// What the tests of the solver's optional features share.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "reference/sampling.h"
#include "solver/registration.h"
#include "support/configurations.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow::scenes {

inline const Texture tissue;
inline const Grid box = centered_grid({36, 33, 30});
inline const PointMap bending = ripple({1.5, -1.2, 1}, 60);

inline Pair tissue_pair(const PointMap& truth, const Grid& fixed = box, const Grid& moving = box) {
  return {tissue.sample(fixed, truth), tissue.sample(moving)};
}

inline Registration solve(const Pair& pair, Options options = {}, const Wanted& wanted = {},
                          const Observer& observer = {}, std::string_view kernels = "rows") {
  const Configuration& chosen = configuration(kernels);
  options.precision = chosen.format == Format::Half ? Precision::Half : Precision::Float;
  return register_pair(shared_device(chosen), pair, options, wanted, observer);
}

/// Takes its values from `formula(point)`.
template <typename Formula>
Volume painted(const Grid& grid, Formula formula) {
  const Affine to_world = grid.index_to_world();
  Volume volume(grid);
  for_each_voxel(grid.size, [&](const Voxel& voxel) {
    volume.writable()[dense_index(volume.grid.size, voxel)] = static_cast<float>(formula(to_world(to_point(voxel))));
  });
  return volume;
}

/// x ↦ x + u(x), interpolated.
inline PointMap map_of(const Field& field) {
  reference::Image image(field.grid.size, 0);
  image.components = 3;
  for (const std::span<const float> component : field.components())
    image.values.insert(image.values.end(), component.begin(), component.end());
  return [image, to_index = field.grid.world_to_index()](const Vec3& point) {
    Vec3 moved = point;
    for (int axis = 0; axis < 3; ++axis) moved[axis] += reference::trilinear(image, to_index(point), axis);
    return moved;
  };
}

/// The mean distance between two maps, in millimetres, over the voxels for which `counts(point)`; NaN without any.
template <typename Counts>
double mean_distance(const Grid& grid, const PointMap& first, const PointMap& second, Counts counts) {
  const Affine to_world = grid.index_to_world();
  double sum = 0;
  double voxels = 0;
  for_each_voxel(grid.size, [&](const Voxel& voxel) {
    const Vec3 point = to_world(to_point(voxel));
    if (!counts(point)) return;
    sum += norm(first(point) - second(point));
    ++voxels;
  });
  return sum / voxels;
}

/// Keeps the figure for --gtest_output.
inline double noted(const std::string& name, double figure) {
  testing::Test::RecordProperty(name, fmt::format("{:.2g}", figure));
  return figure;
}

}  // namespace voxflow::scenes
