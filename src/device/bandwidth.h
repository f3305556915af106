#pragma once

#include "device/device.h"

namespace voxflow {

/// Bytes read plus bytes written in a second, by the best of several copies that are too large for any cache.
double measure_copy_bandwidth(Device& device);

}  // namespace voxflow
