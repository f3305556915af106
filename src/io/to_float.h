#pragma once

#include <vector>

#include "io/image.h"

namespace voxflow {

/// One scalar volume of a file's voxels, with its slope and intercept applied.
std::vector<float> channel_as_floats(const ImageHeader& header, const Bytes& voxels, int channel, int frame = 0);

}  // namespace voxflow
