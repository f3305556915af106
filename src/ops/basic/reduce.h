#pragma once

#include "device/device.h"

namespace voxflow {

/// All but `not_finite` count only the finite voxels.
struct Statistics {
  double sum = 0;
  float least = 0;
  float greatest = 0;
  std::size_t not_positive = 0;
  std::size_t not_finite = 0;
};

/// Waits for the device. The result repeats bit for bit.
Statistics reduce(Device& device, const Planes& source, int component = 0);

}  // namespace voxflow
