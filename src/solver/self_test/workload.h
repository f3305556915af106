#pragma once

#include "solver/registration.h"

namespace voxflow {

/// A made-up pair with texture everywhere and a smooth motion of a few voxels, for timing and comparing kernels.
Pair synthetic_pair(const Size3& size);

}  // namespace voxflow
