#pragma once

#include "reference/image.h"

namespace voxflow::reference {

// A slope's entry 3·axis + component is zero at that axis's last voxel. Its symmetrised gradient has six entries for
// each component: the diagonal, then √2 times the mixed entry that leaves out each axis.

Image symmetrised_gradient(const Image& slope, const Vec3& spacing);

/// Minus the transpose of that.
Image symmetrised_divergence(const Image& dual, const Vec3& spacing);

/// Each voxel's entries, cut to this length.
Image projected(const Image& image, double radius);

}  // namespace voxflow::reference
