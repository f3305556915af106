#pragma once

#include <cmath>
#include <vector>

#include "core/geometry/geometry.h"

namespace voxflow {

/// Stands for a landmark that was never placed, so that those after it keep their places in the list.
inline constexpr Vec3 unplaced_point{NAN, NAN, NAN};

inline bool is_placed(const Vec3& point) { return !std::isnan(point[0]); }

/// Two lists of one length, in LPS millimetres. A point is unplaced in both or in neither.
struct LandmarkPairs {
  std::vector<Vec3> fixed;
  std::vector<Vec3> moving;
};

}  // namespace voxflow
