#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Times each candidate on a synthetic cube, and gives each kernel of the fastest schedule its fastest shape. A
/// candidate that fails, or whose result differs from the portable kernels' beyond rounding, is discarded.
/// `tell` gets one line for each.
Tuning find_best_tuning(const DeviceInfo& info, const std::vector<Tuning>& candidates, const Options& options, int side,
                        const Warn& tell);

}  // namespace voxflow
