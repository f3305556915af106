#pragma once

#include "device/device.h"

namespace voxflow {

/// Launches each kernel under cl/guide once.
void launch_guide_kernels(Device& device, Format format);

}  // namespace voxflow
