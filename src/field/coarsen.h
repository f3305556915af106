#pragma once

#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// The field's values on a coarser grid. Unless it `may_fold`, any fold that the longer steps bring is smoothed away.
Field coarsened_field(Device& device, const Field& field, const Grid& grid, bool may_fold);

}  // namespace voxflow
