#pragma once

#include "core/image/pixels.h"

namespace voxflow {

/// Widens a row of `count` samples, as libtiff decodes it, to the type of `target`: half floats, or integers of up to
/// 31 bits.
void unpack_samples(const std::byte* row, int bits, const Pixels& target, std::size_t count);

}  // namespace voxflow
