#pragma once

#include "solver/problem.h"

namespace voxflow {

/// The map from fixed to moving points, in LPS millimetres, that the option `align` asks for.
Affine find_alignment(const Problem& problem);

/// The pair's start, or else what `find` gives. Throws if it mirrors space or leaves no overlap. `prior` may be null.
Affine checked_alignment(const Pair& pair, const InitialField* initial_field, const std::function<Affine()>& find);

}  // namespace voxflow
