#pragma once

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// All lie on the fixed grid. The two images have a range of about 1, and NaN where they are missing.
struct ErrorEvidence {
  Volume fixed;
  Volume warped;
  Field field;
  Affine alignment;  ///< The part of the field that is no deformation.
  Field round_trip;  ///< The field, followed by one that was found in the other direction.
};

/// How far each voxel's displacement is likely to miss, in millimetres; docs/method.md gives the formula.
Volume expected_error_of(Device& device, const ErrorEvidence& evidence);

}  // namespace voxflow
