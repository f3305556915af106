#pragma once

#include "ops/warp.h"

namespace voxflow {

/// How an image's masked intensity is distributed, in voxel indices.
struct Mass {
  double total = 0;  ///< If it is zero, so is the rest.
  Vec3 center{};
  Vec3 deviation{};     ///< The standard deviation along each axis.
  double contrast = 0;  ///< The standard deviation of the intensity itself.
};

/// Waits for the device. The result repeats bit for bit.
Mass measure_mass(Device& device, const MaskedImage& source);

}  // namespace voxflow
