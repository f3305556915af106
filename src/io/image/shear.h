#pragma once
// A gantry tilt, or an affine alignment in a header, leaves an image's axes slanted. Registration and ITK's fields need
// right angles.

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

/// The rectangular grid that covers `grid` and has the same rows and slices, which are only shifted within themselves.
Grid rectangular_grid(const Grid& grid);

/// The image on its rectangular grid, with a warning if that moves any voxel. New corners get its padding, or else its
/// background; a field's get the nearest displacement.
ImageFile without_shear(ImageFile image, OnShear method, const Warn& warn);

}  // namespace voxflow
