#pragma once

#include "solver/registration.h"

namespace voxflow {

/// The similarities and the overlap that a registration with these options would report if it had found `field`, which
/// lies on the fixed grid.
Summary assess_field(Device& device, const Volume& fixed, const Volume& moving, const Field& field,
                     const Options& options);

}  // namespace voxflow
