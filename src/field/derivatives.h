#pragma once

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// What the Jacobian and the strain share.
struct DerivativeOptions {
  Affine removed{};   ///< What is measured is removed⁻¹(x + u(x)).
  double window = 0;  ///< The sigma of a Gaussian window, in millimetres.

  /// The field without `removed`, on the device.
  Planes deformation(Device& device, const Field& field) const;
  /// The means over the window, for planes on canonical(grid). `values` is lost.
  Planes smoothed(Device& device, const Planes& values, const Grid& grid) const;
  /// How many slices of `grid` a central difference and the window reach together.
  int reach(const Grid& grid) const;
};

}  // namespace voxflow
