#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Each fixed voxel's expected error in millimetres. For that, the pair is registered again in the other direction.
Volume confidence_of(Device& device, const Pair& pair, const Registration& result,
                     const std::function<void(double)>& progress = {});

}  // namespace voxflow
