#pragma once

#include "solver/problem.h"

namespace voxflow {

/// The map from fixed to moving points, in LPS millimetres, that the option `align` asks for.
Affine find_alignment(const Problem& problem);

}  // namespace voxflow
