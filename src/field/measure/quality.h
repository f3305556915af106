#pragma once

#include "core/chain.h"
#include "core/numerics/moments.h"
#include "device/device.h"

namespace voxflow {

/// Which voxels of a field's grid count.
using VoxelSelection = std::vector<bool>;

/// The smallest block that holds the voxel nearest to each point.
VoxelSelection box_of_points(const Grid& grid, const std::vector<Vec3>& points);

struct Plausibility {
  Moments jacobian;
  Moments log_jacobian;  ///< Determinants below 0.01 count as 0.01.
  std::size_t folded = 0;
  std::size_t folded_anywhere = 0;  ///< Selected or not.
};

Plausibility measure_plausibility(Device& device, const Field& field, const VoxelSelection& selection);

/// How far `field` and then `inverse` leave a voxel from where it was, in millimetres. Voxels that the field takes
/// beyond the outer voxel centres of the inverse's grid, if it has one, do not count.
Moments inverse_error(Device& device, const Field& field, Chain inverse, const VoxelSelection& selection);

}  // namespace voxflow
