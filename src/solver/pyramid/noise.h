#pragma once

#include "solver/registration.h"

namespace voxflow {

/// From a sample of the first channel, so it is the same on every device and in any blocks. Empty unless the finest
/// detail of both volumes is white noise, or noise outweighs the structure in one.
std::optional<Noise> estimate_noise(const Pair& pair);

}  // namespace voxflow
