#pragma once

#include <functional>

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// What the Jacobian and the strain share.
struct DerivativeOptions {
  Affine removed{};   ///< What is measured is removed⁻¹(x + u(x)).
  double window = 0;  ///< The sigma of a Gaussian window, in millimetres.
  double gauge = 0;   ///< The side of a cube along the voxel axes, in millimetres, which is the window in its place.

  /// The field without `removed`, on the device.
  Planes deformation(Device& device, const Field& field) const;
  /// The means over the window, for planes on canonical(grid). `values` is lost.
  Planes smoothed(Device& device, const Planes& values, const Grid& grid) const;
  /// What `measure` gives for the whole field, from blocks with a halo for a central difference and the window. It may
  /// keep so many planes on the device, at most six of them in one buffer.
  Image in_blocks(const Device& device, const Field& field, int planes,
                  const std::function<Image(const Field&)>& measure) const;
};

}  // namespace voxflow
