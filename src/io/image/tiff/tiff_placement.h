#pragma once
// TIFF has no place for an origin or a direction, so voxflow records them in the descriptions that it writes.

#include <string>

#include "core/geometry/grid.h"

namespace voxflow {

inline constexpr std::string_view placement_key = "voxflow-grid-1";

/// The size, the origin, the direction row by row, and the spacing. Empty for a grid at zero along L, P and S.
std::string placement_record(const Grid& grid);

/// Sets the origin and the direction, unless the image has since been cropped or scaled. Returns whether it did.
bool restore_placement(Grid& grid, std::string_view record);

}  // namespace voxflow
