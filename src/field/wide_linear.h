#pragma once

#include <optional>

#include "core/image/image.h"

namespace voxflow {

/// Trilinear interpolation on the host, in numbers that hold any pixel. `positions` has x, y and z in the source's box
/// for each voxel of the target's. Where the nearest voxel is absent or missing, `fill` stands; other missing
/// neighbours have no weight. Returns how many values did not fit the target's type.
std::size_t interpolate_wide(const BoxView& source, std::optional<float> padding, const Image& positions, double fill,
                             const BoxView& target);

}  // namespace voxflow
