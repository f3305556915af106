#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Shading that only one volume has shows once the two are registered. If there is any, the fixed volume is given the
/// moving one's, and the pair is solved again.
Registration solve_without_shading(Pair pair, const Observer& observer,
                                   const std::function<Registration(const Pair&, const Observer&)>& solve);

}  // namespace voxflow
