#pragma once

#include <cmath>

#include "core/image/volume.h"

namespace voxflow {

/// NaN beyond the volume, and in its padding.
inline float nearest_voxel(const Volume& volume, const Vec3& index) {
  std::size_t at = 0;
  for (const int axis : {2, 1, 0}) {
    const double nearest = index[axis] + 0.5;
    if (!(nearest >= 0 && nearest < volume.grid.size[axis])) return NAN;
    at = at * volume.grid.size[axis] + static_cast<std::size_t>(nearest);
  }
  const float value = volume.voxels()[at];
  return value == volume.padding ? NAN : value;
}

}  // namespace voxflow
