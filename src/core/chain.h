#pragma once

#include <variant>
#include <vector>

#include "core/image/volume.h"

namespace voxflow {

/// Takes fixed points to moving points, in LPS millimetres. Beyond a field's grid, its border's displacement goes on.
using Transform = std::variant<Affine, Field>;

/// A point passes through the first transform first.
using Chain = std::vector<Transform>;

}  // namespace voxflow
