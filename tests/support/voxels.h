#pragma once

#include "core/geometry/grid.h"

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

}  // namespace voxflow
