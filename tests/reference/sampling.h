#pragma once

#include "reference/image.h"

namespace voxflow::reference {

// Positions are in voxel indices, and clamp to the volume.
double trilinear(const Image& image, const Vec3& position, int component = 0);
double catmull_rom(const Image& image, const Vec3& position, int component = 0);

/// Gaussian, cut at 2.5σ and renormalised at the borders.
Image blur(const Image& image, const Vec3& sigma);

/// Corner-aligned with a step of k voxels: a blur by 0.4·sqrt(k² − 1), then Catmull-Rom.
Image reduce_resolution(const Image& image, const Size3& size);
/// Corner-aligned and trilinear.
Image raise_resolution(const Image& image, const Size3& size);

/// The moving image at to_moving(x + u / spacing), and the trust in that sample.
Image warp(const Image& field, const Vec3& spacing, const Affine& to_moving, const Image& moving,
           const Image& moving_mask, const Image& fixed_mask);

/// The source at to_source(x) + of_vector·u, or `outside` where that has no value.
Image resample(const Image& source, const Affine& to_source, const Image& field, const Mat3& of_vector, double outside);

/// No vector is longer than `cap`.
Image capped(const Image& step, double cap);
/// v(x) + u(x + v(x) / spacing).
Image compose(const Image& step, const Image& field, const Vec3& spacing);

}  // namespace voxflow::reference
