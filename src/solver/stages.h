#pragma once

#include "solver/results.h"

namespace voxflow {

/// The stages of one registration, in order, wherever the job keeps its volumes. They can be rehearsed on volumes
/// without voxels.
Registration run_stages(const SolverJob& job, const Pair& pair, const Wanted& wanted, const Observer& observer,
                        StageClock& clock);

}  // namespace voxflow
