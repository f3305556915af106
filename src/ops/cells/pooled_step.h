#pragma once

#include "ops/cells/cells.h"
#include "ops/iterate.h"

namespace voxflow {

/// What the iterations of one warp start from.
struct StepProblem {
  Planes data_term;
  Planes base;
};

/// The same on cells, where the data term is always a proximal map.
StepProblem pool(Device& device, const TvL1& problem, const StepProblem& voxels, const Cells& cells);

/// A step on cells, interpolated to the voxels of a volume of this size.
Planes spread(Device& device, const Planes& step, const Cells& cells, const Size3& size);

}  // namespace voxflow
