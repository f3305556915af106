#pragma once

#include "core/geometry/box.h"
#include "device/device.h"

namespace voxflow {

struct FoldRepair {
  int passes = 0;
  double shrunk_to = 1;  ///< Below 1 if smoothing was not enough, and the whole field had to be scaled down.
};

/// Smooths `field` around its folds until none is left. It is in units along the grid's axes, in which voxels are
/// `spacing` apart.
FoldRepair repair_folds(Device& device, const Planes& field, const Vec3& spacing);

struct Regularity {
  float least_jacobian = 1;  ///< By central differences, as is the greatest.
  float greatest_jacobian = 1;
  std::size_t folded_voxels = 0;  ///< Where any choice of one-sided differences gives a determinant of at most 0.
};

/// Over the voxels `core` of a field in LPS millimetres on `grid`. Leaves the Jacobian determinant in `determinants`.
Regularity measure_regularity(Device& device, const Planes& field, const Grid& grid, const Box& core,
                              const Planes& determinants);

}  // namespace voxflow
