#pragma once

#include "core/image/channels.h"
#include "io/image/image.h"

namespace voxflow {

/// One scalar volume of a file's voxels, with its slope and intercept applied.
void channel_as_floats(const ImageHeader& header, const Bytes& voxels, int frame, int channel, std::span<float> values);

/// The first volume, with its padding marked. Refuses values that floats would spoil; see float_fault().
Volume volume_from(const ImageHeader& header, const Bytes& voxels, bool refuses_rounding);

/// All frames and channels, with their padding marked. See read_image() for their type.
Image image_from(const ImageHeader& header, const Bytes& voxels);

/// By default the brightness of colours, and all of other channels. Refuses a choice that the image cannot meet.
ChannelChoice choice_for(const ImageHeader& header, const std::optional<ChannelChoice>& given);

/// Of an image with one frame.
ChannelVolumes channels_from(const ImageHeader& header, const Bytes& voxels, const ChannelChoice& choice,
                             bool refuses_rounding);

}  // namespace voxflow
