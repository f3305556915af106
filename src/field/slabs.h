#pragma once

#include <functional>

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// Dense volumes on one grid.
using Components = std::vector<std::vector<float>>;

/// What `measure` gives for the whole field, from slabs of it that fit the device. It may look `reach` slices far, and
/// keep `planes` floats for each voxel on the device, at most six of them in one buffer.
Components measure_in_slabs(Device& device, const Field& field, int reach, int planes,
                            const std::function<Components(const Field&)>& measure);

}  // namespace voxflow
