#pragma once

#include <string>

#include "core/geometry/grid.h"

namespace voxflow {

/// Empty if all voxels coincide, up to the rounding of headers. Otherwise the first property that differs, with both
/// values: "its size is 4 x 5 x 6, not 4 x 5 x 7".
std::string grid_difference(const Grid& grid, const Grid& expected);

/// Whether they have the same voxels, if perhaps in another order.
inline bool same_voxels(const Grid& grid, const Grid& other) {
  return grid_difference(grid, other).empty() || grid_difference(canonical(grid), canonical(other)).empty();
}

}  // namespace voxflow
