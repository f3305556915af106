#pragma once

#include "ops/data_term/windows.h"

namespace voxflow {

/// The planes of a data term: a gradient g and an offset r, so that the residual is r + g·y.
constexpr int data_term_planes = 4;

/// Linearises the residual around y = base. `gradient_scale` is 1/spacing, or 0 along an axis without motion. With
/// empty `coefficients`, raw intensities are compared.
Planes linearise(Device& device, const Planes& fixed, const Planes& warped, const Planes& base,
                 const Vec3& gradient_scale, const Windows& windows, const Planes& coefficients);

/// The same for intensities that are standardised in these windows.
Planes linearise_standardised(Device& device, const Planes& fixed, const Planes& warped, const Planes& base,
                              const Vec3& gradient_scale, const Windows& windows, const Standardising& how);

}  // namespace voxflow
