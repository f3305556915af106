#pragma once

#include "reference/image.h"

namespace voxflow::reference {

// The columns of `edges` are a voxel's edges, in the units and axes of the field.

/// det(I + ∇u) by central differences.
Image central_jacobian(const Image& field, const Mat3& edges);
/// The least det(I + ∇u) among the choices of one-sided differences that stay within the volume.
Image least_jacobian(const Image& field, const Mat3& edges);
/// The voxels where that is at most zero, or not a number.
std::size_t count_folds(const Image& field, const Mat3& edges);

/// The least of each voxel and its six neighbours.
Image erode(const Image& image);

/// Moves u towards its neighbours' mean, weighted by 1/h², by 0.8·clamp(2(least − J) / least, 0, 1). J is the eroded
/// determinant.
Image unfold(const Image& field, const Vec3& spacing, const Image& determinants, double least);

}  // namespace voxflow::reference
