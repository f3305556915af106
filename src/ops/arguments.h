#pragma once
// Mirrors of the structs that several kernels take by value; see cl/include/layout.cl.

#include <array>

#include "core/geometry/geometry.h"

namespace voxflow {

using PerAxis = std::array<float, 3>;
using Map = std::array<std::array<float, 4>, 3>;

inline PerAxis per_axis(const Vec3& values) { return {float(values[0]), float(values[1]), float(values[2])}; }

inline PerAxis reciprocals(const Vec3& values) { return per_axis({1 / values[0], 1 / values[1], 1 / values[2]}); }

inline Map to_map(const Affine& affine) {
  Map map;
  for (int row = 0; row < 3; ++row) {
    map[row] = {float(affine.linear[row][0]), float(affine.linear[row][1]), float(affine.linear[row][2]),
                float(affine.offset[row])};
  }
  return map;
}

}  // namespace voxflow
