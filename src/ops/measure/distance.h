#pragma once

#include "device/device.h"

namespace voxflow {

/// The exact squared distance to the nearest seed. `seeds` is 0 at the seeds and infinite elsewhere, and is lost.
void squared_distances(Device& device, const Planes& seeds, const Vec3& spacing, const Planes& squares);

}  // namespace voxflow
