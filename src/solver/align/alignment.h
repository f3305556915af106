#pragma once

#include "solver/terms/data_term.h"

namespace voxflow {

/// The map from fixed to moving points, in LPS millimetres, that the option `align` asks for.
/// `images` are the pair's first channel. A job in blocks aligns them on the finest of the levels that fits whole.
Affine find_alignment(const SolverJob& job, const SolverGrids& grids, const Comparison& images,
                      const std::vector<Level>& levels);

/// The pair's start (for a field, the closest affine map), or else what `find` gives. Throws if it mirrors space or
/// leaves no overlap.
Affine checked_alignment(const Pair& pair, const std::function<Affine()>& find);

}  // namespace voxflow
