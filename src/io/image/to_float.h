#pragma once

#include "core/image/volume.h"
#include "io/image/image.h"

namespace voxflow {

/// One scalar volume of a file's voxels, with its slope and intercept applied.
void channel_as_floats(const ImageHeader& header, const Bytes& voxels, int frame, int channel, std::span<float> values);

/// The first volume, with its padding marked. Refuses values that floats would spoil; see float_fault().
Volume volume_from(const ImageHeader& header, const Bytes& voxels, bool refuses_rounding);

}  // namespace voxflow
