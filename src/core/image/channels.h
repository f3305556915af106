#pragma once

#include "core/image/volume.h"

namespace voxflow {

/// Which of an image's channels a registration compares.
struct ChannelChoice {
  enum class Kind { one, all, brightness };
  Kind kind = Kind::all;
  int index = 0;  ///< Of the one, from 0.

  /// How many volumes it gives of so many channels. Throws a DataError if they lack what it asks for.
  int count_among(int channels) const;
};

/// A number, "all" or "brightness".
std::optional<ChannelChoice> parse_channel_choice(std::string_view text);

/// The luma of the first three channels as red, green and blue, by ITU-R BT.601.
Volume brightness_of(const Image& image, int frame = 0);

/// Of the first frame.
std::vector<Volume> chosen_channels(const Image& image, const ChannelChoice& choice);

/// The first volume that is compared, and what else its image has.
struct ChannelVolumes : Volume {
  std::vector<Volume> further{};
  std::optional<Image> whole{};  ///< In its own type, if it has several channels.
};

}  // namespace voxflow
