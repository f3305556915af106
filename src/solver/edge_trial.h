#pragma once

#include "solver/registration.h"

namespace voxflow {

using SolvePair = std::function<Registration(const Pair&, const Options&, const Wanted&, const Observer&)>;

/// One volume cannot tell whether the edge of its mask, or of a large gap, is also in the other. So such a pair is
/// solved with loose and with strict edges, and the match away from the edges decides. Other pairs are solved once.
Registration solve_with_better_edges(const SolvePair& solve, const Pair& pair, const Options& options,
                                     const Wanted& wanted, const Observer& observer);

}  // namespace voxflow
