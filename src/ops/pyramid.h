#pragma once

#include "device/device.h"

namespace voxflow {

// Both functions keep the corner voxels' centres in place, and work one axis at a time through two scratch buffers.

/// Blurs against aliasing and samples by Catmull-Rom. Each scratch must have room for the source.
void reduce_resolution(Device& device, const Planes& source, const Planes& target, const Planes& scratch,
                       const Planes& second_scratch);

/// Interpolates trilinearly. Each scratch must have room for the target. The first may be
/// the target, and the second the source.
void raise_resolution(Device& device, const Planes& source, const Planes& target, const Planes& scratch,
                      const Planes& second_scratch);

}  // namespace voxflow
