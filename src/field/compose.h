#pragma once

#include "core/chain.h"
#include "core/image/volume.h"
#include "device/device.h"

namespace voxflow {

/// The whole chain as one field on `grid`.
Field compose_chain(Device& device, const Chain& chain, const Grid& grid);

/// The field's values on a coarser grid. Unless it `may_fold`, any fold that the longer steps bring is smoothed away.
Field coarsened_field(Device& device, const Field& field, const Grid& grid, bool may_fold);

}  // namespace voxflow
