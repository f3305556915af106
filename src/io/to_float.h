#pragma once

#include <vector>

#include "io/image.h"

namespace voxflow {

/// One channel of an image of one frame, with its slope and intercept applied.
std::vector<float> channel_as_floats(const ImageHeader& header, const Bytes& voxels, int channel);

/// Fills `values` from pixels that lie `stride` pixels apart.
void convert_to_floats(const std::byte* pixels, PixelType type, std::size_t stride, double slope, double intercept,
                       std::span<float> values);

}  // namespace voxflow
