#include "field/measure/average.h"

#include "core/error.h"
#include "core/parallel.h"

namespace voxflow {

Average::Average(std::vector<Pixels> totals, const Size3& size, Total kind)
    : totals_(std::move(totals)),
      size_(size),
      kind_(kind),
      weights_(kind == Total::Mean ? totals_.size() * voxel_count(size) : 0) {}

template <typename Real>
void Average::add_slice(std::size_t number, const Pixels& volume, std::optional<float> padding, Real weight) {
  std::vector<double> values(voxel_count({size_[0], size_[1], 1}));
  const std::size_t first = number % size_[2] * values.size();
  copy_pixels(volume.from(first), pixels_of_doubles(values), values.size());
  const Pixels totals = totals_[number / size_[2]].from(first);
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (!std::isfinite(values[at]) || values[at] == padding) continue;
    const auto total = totals.get<Real>(at);
    Real step = values[at];
    Real share = weight;
    // A running mean (West, 1979) keeps equal inputs exact.
    if (kind_ == Total::Mean) {
      double& so_far = weights_[number * values.size() + at];
      so_far = static_cast<Real>(so_far) + weight;
      share /= static_cast<Real>(so_far);
      step -= total;
    }
    totals.set(at, static_cast<Real>(total + double{share} * step));
  }
}

void Average::add(const std::vector<Pixels>& volumes, std::optional<float> padding, double weight) {
  if (weight == 0) return;
  parallel_for(totals_.size() * size_[2], [&](std::size_t number) {
    const Pixels& volume = volumes[number / size_[2]];
    if (totals_[0].type == PixelType::float64) return add_slice(number, volume, padding, weight);
    add_slice(number, volume, padding, static_cast<float>(weight));
  });
}

void Average::finish(double empty) {
  const std::size_t voxels = voxel_count(size_);
  for (std::size_t volume = 0; volume < totals_.size(); ++volume) {
    const Pixels& totals = totals_[volume];
    for (std::size_t at = 0; at < voxels; ++at) {
      if (totals.type == PixelType::float64 && !std::isfinite(totals.get<double>(at)))
        throw DataError("the inputs add up to more than the range of 64-bit floats; scale them down");
      if (kind_ == Total::Mean && weights_[volume * voxels + at] == 0) store_pixel(empty, totals, at);
    }
  }
}

}  // namespace voxflow
