#pragma once

#include "device/device.h"

namespace voxflow {

/// Plane c of the `count` is 1 where `colours` holds c + 1, and 0 elsewhere.
Planes paint(Device& device, const Planes& colours, int count, Format format);

}  // namespace voxflow
