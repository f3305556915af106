#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Throws a DataError that names guidance which has nothing to act on, and warns of a part that has not. Landmarks
/// that cannot be right are taken out.
void check_guidance(Pair& pair, const Options& options, const Warn& warn);

/// Warns of landmarks that the result leaves over a voxel from their partners, and of a mask in which much of the
/// tissue has changed its volume.
void check_guidance_met(Device& device, const Guidance& guidance, const Registration& result, const Warn& warn);

}  // namespace voxflow
