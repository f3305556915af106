#pragma once

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// The field's affine part, and the rest blurred over a quarter of its longest side. It lies on a coarse grid with the
/// same corners.
Field broad_motion(Device& device, const Field& field);

}  // namespace voxflow
