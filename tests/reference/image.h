#pragma once
// This folder restates the method's formulas in plain double precision, for tests to hold the kernels against.

#include <algorithm>
#include <vector>

#include "support/voxels.h"

namespace voxflow::reference {

/// Dense voxels, one component after the other.
struct Image {
  explicit Image(const Size3& voxels, int planes = 1, double value = 0)
      : size(voxels), components(planes), values(voxel_count(voxels) * planes, value) {}

  double& operator()(const Voxel& voxel, int component = 0) {
    return values[component * voxel_count(size) + dense_index(size, voxel)];
  }
  /// Beyond the border, the nearest voxel.
  double at(Voxel voxel, int component = 0) const {
    for (int axis = 0; axis < 3; ++axis) voxel[axis] = std::clamp(voxel[axis], 0, size[axis] - 1);
    return values[component * voxel_count(size) + dense_index(size, voxel)];
  }
  Vec3 vector(const Voxel& voxel) const { return {at(voxel, 0), at(voxel, 1), at(voxel, 2)}; }

  Size3 size;
  int components;
  std::vector<double> values;
};

/// Takes its values from `formula(voxel, component)`.
template <typename Formula>
Image tabulate(const Size3& size, int components, Formula formula) {
  Image image(size, components);
  for (int component = 0; component < components; ++component) {
    for_each_voxel(size, [&](const Voxel& voxel) { image(voxel, component) = formula(voxel, component); });
  }
  return image;
}

/// a·first + b·second.
inline Image mix(double a, Image first, double b, const Image& second) {
  for (std::size_t i = 0; i < first.values.size(); ++i) first.values[i] = a * first.values[i] + b * second.values[i];
  return first;
}

inline Voxel shifted(Voxel voxel, int axis, int steps) {
  voxel[axis] += steps;
  return voxel;
}

/// For each voxel's step; one-sided at the borders, and zero along an axis of one voxel.
inline double central_difference(const Image& image, const Voxel& voxel, int component, int axis) {
  const int span = std::min(voxel[axis] + 1, image.size[axis] - 1) - std::max(voxel[axis] - 1, 0);
  if (span == 0) return 0;
  return (image.at(shifted(voxel, axis, 1), component) - image.at(shifted(voxel, axis, -1), component)) / span;
}

}  // namespace voxflow::reference
