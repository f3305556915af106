#pragma once

#include <vector>

#include "core/geometry/grid.h"

namespace voxflow {

/// The Euclidean distance from each of `queries` to the nearest of one or more `voxels`, to the precision of a float.
/// Unlike that of a distance transform, the cost does not grow with the space between them.
std::vector<double> nearest_distances(const std::vector<Size3>& queries, std::vector<Size3> voxels,
                                      const Vec3& spacing);

}  // namespace voxflow
