#pragma once

#include "device/device.h"

namespace voxflow {

/// Maps low..high to 0..1 and clamps; everything becomes 0 if the two are equal.
void normalise(Device& device, const Planes& source, float low, float high, const Planes& target);

/// Sets `values` to NaN where the voxel of `mask` nearest to to_mask(index) is zero, NaN or absent.
void exclude(Device& device, const Planes& mask, const Affine& to_mask, const Planes& values);

/// 1 where `values` is finite, and 0 elsewhere.
void mark_present(Device& device, const Planes& values, const Planes& mask);

/// Replaces NaN and Inf by the nearest finite value, by city-block distance. `scratch` holds one float plane.
void fill_missing(Device& device, const Planes& values, const Vec3& spacing, const Planes& scratch);

}  // namespace voxflow
