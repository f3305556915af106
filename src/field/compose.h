#pragma once

#include "core/chain.h"
#include "device/device.h"

namespace voxflow {

/// The whole chain as one field on `grid`.
Field compose_chain(Device& device, const Chain& chain, const Grid& grid);

}  // namespace voxflow
