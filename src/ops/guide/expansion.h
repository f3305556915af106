#pragma once

#include "device/device.h"

namespace voxflow {

/// mask·log(scale·determinant), where the product counts from ½ to 2.
Planes dilatation(Device& device, const Planes& determinants, double scale, const Planes& mask);

/// A field whose divergence is about −`dilatation`, and which has no curl: the gradient of the potential φ of
/// −Δφ = dilatation. It is right for wavelengths from some 6 to 40 units, and too short for others.
Planes way_against(Device& device, const Planes& dilatation, const Vec3& spacing, const Vec3& free_axes);

/// How far that looks, in units.
constexpr double reach_of_potential = 22;

}  // namespace voxflow
