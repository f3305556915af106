#pragma once

#include "device/device.h"

namespace voxflow {

/// Launches each kernel that measures or averages fields and labels once, on a tiny volume.
void launch_measure_kernels(Device& device);

}  // namespace voxflow
