#pragma once

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

struct Inversion {
  Field field;
  double worst_error = 0;  ///< How far inverse and then forward field miss a voxel, in voxels; large where it folds.
};

/// The field on `grid` that undoes `field`. Beyond the reach of `field`, its affine part goes on: by default the
/// closest affine map.
Inversion invert_field(Device& device, const Field& field, const Grid& grid,
                       const std::optional<Affine>& affine_part = {});

}  // namespace voxflow
