#pragma once

#include "solver/problem.h"

namespace voxflow {

/// The map from fixed to moving points, in LPS millimetres, that the option `align` asks for.
Affine find_alignment(const Problem& problem);

/// The pair's start (for a field, the closest affine map), or else what `find` gives. Throws if it mirrors space or
/// leaves no overlap.
Affine checked_alignment(const Pair& pair, const std::function<Affine()>& find);

}  // namespace voxflow
