#include "core/image/channels.h"

#include <fmt/core.h>

#include <climits>

#include "core/error.h"
#include "core/text/text.h"

namespace voxflow {

int ChannelChoice::count_among(int channels) const {
  if (kind == Kind::one && index >= channels)
    throw DataError(fmt::format("has no channel {}; its channels are 0 to {}", index, channels - 1));
  if (kind == Kind::brightness && channels != 3 && channels != 4)
    throw DataError(fmt::format("has {} channels, and a brightness needs red, green and blue", channels));
  return kind == Kind::all ? channels : 1;
}

std::optional<ChannelChoice> parse_channel_choice(std::string_view text) {
  if (text == "all") return ChannelChoice{ChannelChoice::Kind::all};
  if (text == "brightness") return ChannelChoice{ChannelChoice::Kind::brightness};
  const std::optional<int> index = parse_within(text, 0, INT_MAX);
  return index ? std::optional(ChannelChoice{ChannelChoice::Kind::one, *index}) : std::nullopt;
}

Volume brightness_of(const Image& image, int frame) {
  constexpr std::array weights{0.299F, 0.587F, 0.114F};
  Volume brightness(image.grid);
  const std::span<float> sum = brightness.writable();
  for (int channel = 0; channel < 3; ++channel) {
    const Volume colour(image, frame, channel);
    const std::span<const float> values = colour.voxels();
    for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += weights[channel] * values[at];
  }
  return brightness;
}

std::vector<Volume> chosen_channels(const Image& image, const ChannelChoice& choice) {
  std::vector<Volume> volumes(choice.count_among(image.channels));
  for (int at = 0; at < std::ssize(volumes); ++at) {
    volumes[at] =
        choice.kind == ChannelChoice::Kind::brightness ? brightness_of(image) : Volume(image, 0, choice.index + at);
  }
  return volumes;
}

}  // namespace voxflow
