#pragma once

#include <string>

#include "core/geometry/grid.h"

namespace voxflow {

/// Whether any part of `fixed`, moved by `alignment`, lies in `moving`.
bool overlap(const Grid& fixed, const Grid& moving, const Affine& alignment);

/// The bounding box, for example "x -90..90, y -120..100, z 0..300 mm".
std::string describe_extent(const Grid& grid);

}  // namespace voxflow
