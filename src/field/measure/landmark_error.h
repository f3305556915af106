#pragma once

#include <span>

#include "core/geometry/geometry.h"
#include "core/geometry/moments.h"

namespace voxflow {

/// The distances between pairs of placed points. For a registration, `moved` holds the fixed landmarks after the field.
inline Moments landmark_error(std::span<const Vec3> moved, std::span<const Vec3> goals) {
  Moments distances;
  for (std::size_t pair = 0; pair < std::min(moved.size(), goals.size()); ++pair)
    distances.add(norm(moved[pair] - goals[pair]));
  return distances;
}

}  // namespace voxflow
