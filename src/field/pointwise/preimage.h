#pragma once

#include <functional>
#include <optional>

#include "core/geometry/geometry.h"

namespace voxflow {

struct Linearised {
  Vec3 value;
  Mat3 jacobian;
};

/// A point that `map` takes to `target`, within a tiny share of `voxel`, if Newton's method finds one from `start`.
std::optional<Vec3> newton_preimage(const std::function<Linearised(const Vec3&)>& map, const Vec3& target, Vec3 start,
                                    double voxel);

}  // namespace voxflow
