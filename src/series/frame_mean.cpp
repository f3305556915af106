#include "series/frame_mean.h"

#include <algorithm>

#include "core/numerics/moments.h"

namespace voxflow {
namespace {

std::vector<Pixels> channel_pixels(const Image& image) {
  std::vector<Pixels> channels(image.channels);
  for (int channel = 0; channel < image.channels; ++channel) channels[channel] = image.volume(0, channel);
  return channels;
}

/// Of the means over boxes, where both volumes have values.
std::array<Moments, 2> moments_of_boxes(const Volume& first, const Volume& second) {
  constexpr int side = 4;
  const Size3& size = first.grid.size;
  const Size3 boxes{(size[0] + side - 1) / side, (size[1] + side - 1) / side, (size[2] + side - 1) / side};
  std::vector<Vec3> sums(voxel_count(boxes));
  const std::array values{first.voxels(), second.voxels()};
  std::size_t at = 0;
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++at) {
        const Vec3 term{values[0][at], values[1][at], 1};
        Vec3& sum = sums[(std::size_t{1} * (z / side) * boxes[1] + y / side) * boxes[0] + x / side];
        if (std::isfinite(term[0] + term[1])) sum = sum + term;
      }
    }
  }
  std::array<Moments, 2> moments;
  for (const Vec3& sum : sums) {
    for (const int which : {0, 1}) moments[which].add(sum[which] / sum[2]);
  }
  return moments;
}

}  // namespace

void take_out_of_mean(const Volume& frame, int frames, Volume& mean) {
  if (frames < 2) return;
  const float share = 1.0F / static_cast<float>(frames - 1);
  const std::span<float> values = mean.writable();
  std::ranges::transform(values, frame.voxels(), values.begin(), [share](float all, float part) {
    return std::isfinite(part) ? all + share * (all - part) : all;
  });
}

void match_brightness(const Volume& frame, Volume& mean) {
  const auto [wanted, own] = moments_of_boxes(frame, mean);
  const double gain = wanted.deviation() / own.deviation();
  if (!(gain > 0) || !std::isfinite(gain)) return;
  const double offset = wanted.mean() - gain * own.mean();
  for (float& value : mean.writable()) value = static_cast<float>(gain * value + offset);
}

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
    if (!volumes.empty()) average_.add(volumes, absent_voxel, 1);
  }
}

Image FrameMean::finish(double empty) {
  average_.finish(empty);
  return mean_;
}

}  // namespace voxflow
