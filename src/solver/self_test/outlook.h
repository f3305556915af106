#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Rehearses a job on a pair of this size, so that the device knows its kernels. Unlike a plan of memory, it also goes
/// through the steps that depend on the voxels. A kernel that it misses is only compiled later.
void rehearse_kernels(Device& device, const Size3& size, const Options& options, const Wanted& wanted);

}  // namespace voxflow
