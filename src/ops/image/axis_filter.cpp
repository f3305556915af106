#include "ops/image/axis_filter.h"

#include <algorithm>

namespace voxflow {

AxisFilter::AxisFilter(int old_size, int new_size, int taps)
    : old_size_(old_size),
      taps_(std::min(taps, old_size)),
      pitch_(Layout({new_size, 1, 1}).row),
      firsts_(pitch_),
      weights_(std::size_t{1} * taps_ * pitch_) {}

void AxisFilter::start_at(int voxel, int first) { firsts_[voxel] = std::clamp(first, 0, old_size_ - taps_); }

void AxisFilter::add(int voxel, int old_voxel, double weight) {
  weights_[(old_voxel - firsts_[voxel]) * pitch_ + voxel] += static_cast<float>(weight);
}

std::pair<int, int> AxisFilter::reach(int first, int count) const {
  return {firsts_[first], firsts_[first + count - 1] + taps_ - firsts_[first]};
}

AxisFilter AxisFilter::part(int first, int count) const {
  const auto [old_first, old_count] = reach(first, count);
  AxisFilter filter(old_count, count, taps_);
  for (int voxel = 0; voxel < count; ++voxel) {
    filter.firsts_[voxel] = firsts_[first + voxel] - old_first;
    for (int tap = 0; tap < taps_; ++tap)
      filter.weights_[tap * filter.pitch_ + voxel] = weights_[tap * pitch_ + first + voxel];
  }
  return filter;
}

void AxisFilter::apply(Device& device, int axis, const Planes& source, const Planes& target) const {
  device.launch({"pyramid", {{"SOURCE", source.format}, {"TARGET", target.format}}}, target.size(),
                {target.layout, target.components, axis, taps_, pitch_, device.table(firsts_), device.table(weights_),
                 source.layout, source, target});
}

}  // namespace voxflow
