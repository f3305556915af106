#pragma once

#include "device/device.h"

namespace voxflow {

/// Maps low..high to 0..1 and clamps; everything becomes 0 if the two are equal.
void normalise(Device& device, const Planes& source, float low, float high, const Planes& target);

/// Sets `values` to NaN where the voxel of `mask` nearest to to_mask(index) is zero, NaN or absent.
void exclude(Device& device, const Planes& mask, const Affine& to_mask, const Planes& values);

/// Replaces NaN and Inf by the nearest finite value. `distances`, one float plane, gets the city-block distance to it.
void fill_missing(Device& device, const Planes& values, const Vec3& spacing, const Planes& distances);

/// After fill_missing(): `mask` gets CONTEXT where a voxel was filled and 1 elsewhere, and `deep` gets 1 where its
/// value came from farther than `shallow` and 0 elsewhere. With `air`, voxels that were filled from air take that
/// value, and count as measured.
void mark_gaps(Device& device, const Planes& values, const Planes& distances, double shallow, std::optional<float> air,
               const Planes& mask, const Planes& deep);

/// Lowers `mask` to RIM where the distance is above 0, and to CONTEXT above `rim`; see cl/include/trust.cl.
void confine(Device& device, const Planes& distances, double rim, const Planes& mask);

}  // namespace voxflow
