#pragma once

#include "core/image/volume.h"

namespace voxflow {

using Voxel = std::array<int, 3>;

/// In memory order.
template <typename Visit>
void for_each_voxel(const Size3& size, Visit&& visit) {
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x) visit(Voxel{x, y, z});
    }
  }
}

inline std::size_t dense_index(const Size3& size, const Voxel& voxel) {
  return (std::size_t{1} * voxel[2] * size[1] + voxel[1]) * size[0] + voxel[0];
}

inline Vec3 to_point(const Voxel& voxel) { return Vec3(voxel[0], voxel[1], voxel[2]); }

/// A copy that can be compared and printed.
inline std::vector<float> voxels_of(const Image& image, int frame = 0, int channel = 0) {
  const Volume volume(image, frame, channel);
  return {volume.voxels().begin(), volume.voxels().end()};
}

inline std::array<std::vector<float>, 3> components_of(const Field& field) {
  return {voxels_of(field, 0, 0), voxels_of(field, 0, 1), voxels_of(field, 0, 2)};
}

inline Field field_from(const Grid& grid, const std::array<std::vector<float>, 3>& components) {
  Field field(grid);
  for (int axis = 0; axis < 3; ++axis)
    std::ranges::copy(Volume(grid, components[axis]).voxels(), field.writable(axis).begin());
  return field;
}

}  // namespace voxflow
