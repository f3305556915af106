#include "series/frame_mean.h"

namespace voxflow {
namespace {

std::vector<Pixels> channel_pixels(const Image& image) {
  std::vector<Pixels> channels(image.channels);
  for (int channel = 0; channel < image.channels; ++channel) channels[channel] = image.volume(0, channel);
  return channels;
}

}  // namespace

FrameMean::FrameMean(const Grid& grid, int channels, std::vector<int> order)
    : mean_(float_image(grid, channels)),
      average_(channel_pixels(mean_), grid.size, Total::Mean),
      order_(std::move(order)) {
  if (channels > 1) mean_.quantity = Quantity::scalars;
}

void FrameMean::add(int frame, std::vector<Volume> channels) {
  const std::scoped_lock lock(mutex_);
  waiting_[frame] = std::move(channels);
  for (; added_ < order_.size() && waiting_.contains(order_[added_]); ++added_) {
    const auto due = waiting_.extract(order_[added_]);
    std::vector<Pixels> volumes;
    for (const Volume& channel : due.mapped()) volumes.push_back(channel.pixels());
    if (!volumes.empty()) average_.add(volumes, {}, 1);
  }
}

Image FrameMean::finish() {
  average_.finish(NAN);
  return mean_;
}

}  // namespace voxflow
