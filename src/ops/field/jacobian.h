#pragma once

#include "device/device.h"

namespace voxflow {

/// Of the eight determinants that one-sided differences give at a voxel.
enum class Determinant {
  Least,  ///< At most zero where the field folds.
  Mean,   ///< Equals the determinant by central differences.
};

/// det(I + ∇u). The columns of `voxel` are a voxel's edges, in the units and axes of the field. If there is a `copy`,
/// the field goes there on the way.
void jacobian(Device& device, const Planes& field, const Mat3& voxel, Determinant which, const Planes& determinants,
              const Planes& copy = {});

/// The least of each voxel and its six neighbours.
void erode(Device& device, const Planes& source, const Planes& target);

/// Moves the field towards its neighbours' mean, where a determinant at or beside the voxel is under `least`.
/// `relaxed` must be a copy of the field, as only those voxels are written.
void unfold(Device& device, const Planes& field, const Vec3& spacing, const Planes& determinants, double least,
            const Planes& relaxed);

}  // namespace voxflow
