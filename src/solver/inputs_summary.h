#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Fills in what a summary says of the inputs alone: their padding, and the share that the masks choose.
void summarise_inputs(const Pair& pair, Summary& summary);

}  // namespace voxflow
