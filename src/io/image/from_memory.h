#pragma once
// Checks what a host program hands over, as the readers do for files. Each error starts with `name`.

#include <string>

#include "core/image/volume.h"

namespace voxflow {

/// Not yet checked. The direction is given row by row.
Grid grid_from(const Size3& size, const std::array<double, 3>& spacing, const std::array<double, 3>& origin,
               const std::array<double, 9>& direction);

/// With axes at exact right angles.
Grid checked_grid(const Grid& grid, const std::string& name);

/// With a CT scanner's padding marked, unless that is done.
Volume checked_volume(Volume volume, const std::string& name);

/// Likewise. Refuses values that floats would spoil.
Volume checked_as_volume(const Image& image, const std::string& name);

/// With a CT scanner's padding marked.
Image with_padding(Image image);

Field checked_field(Field field, const std::string& name);

}  // namespace voxflow
