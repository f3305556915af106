#pragma once

#include "core/image/volume.h"

namespace voxflow {

/// The affine map that is closest to x ↦ x + u(x), by least squares over the grid.
Affine closest_affine(const Field& field);

}  // namespace voxflow
