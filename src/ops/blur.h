#pragma once

#include "device/device.h"

namespace voxflow {

/// The weights from −radius to +radius of a Gaussian that ends at 2.5σ, or at `most` voxels; not normalised.
std::vector<double> gaussian_weights(double sigma, int most);

/// Gaussian blur with `sigma` in voxels, renormalised at the borders. `target` and `scratch` must have room for the
/// source in the target's format; the scratch may be the source itself, which is then lost.
void blur(Device& device, const Planes& source, const Vec3& sigma, const Planes& target, const Planes& scratch);

}  // namespace voxflow
