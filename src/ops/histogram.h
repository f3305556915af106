#pragma once

#include "device/device.h"

namespace voxflow {

struct Quantiles {
  float low = 0;
  float high = 0;
  std::size_t finite_voxels = 0;  ///< If there are none, both values are zero.
};

/// The finite values of rank round(fraction·(count − 1)), exactly. `values` is one float plane.
Quantiles quantiles(Device& device, const Planes& values, double low_fraction, double high_fraction);

}  // namespace voxflow
