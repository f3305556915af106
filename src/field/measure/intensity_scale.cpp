#include "field/measure/intensity_scale.h"

#include <numeric>

#include "core/numerics/moments.h"
#include "core/numerics/percentile.h"
#include "core/parallel.h"

namespace voxflow {

std::size_t sampling_step(const Size3& size) {
  std::size_t step = (voxel_count(size) >> 18) + 1;
  // Otherwise it would meet only some of the columns.
  while (std::gcd(step, voxel_count({size[0], size[1], 1})) > 1) ++step;
  return step;
}

std::optional<IntensityScale> intensity_scale_of(const Volume& volume) {
  const std::span<const float> voxels = volume.voxels();
  const std::size_t step = sampling_step(volume.grid.size);
  std::vector<double> values;
  for (std::size_t at = 0; at < voxels.size(); at += step) {
    if (std::isfinite(voxels[at]) && voxels[at] != volume.padding) values.push_back(voxels[at]);
  }
  // A few small objects on an even background lie wholly beyond the first pair of percentiles.
  for (const double clipped_percent : {0.1, 0.0}) {
    const double low = percentile_of(values, clipped_percent);
    const double high = percentile_of(values, 100 - clipped_percent);
    if (!(low < high)) continue;
    Moments all;
    for (const double value : values) all.add(std::clamp(value, low, high));
    Moments brighter;
    for (const double value : values) {
      if (value > all.mean()) brighter.add(std::min(value, high));
    }
    return IntensityScale{low, brighter.mean()};
  }
  return std::nullopt;
}

Volume on_scale(const Volume& volume, const IntensityScale& scale) {
  Volume scaled(volume.grid);
  const std::span<const float> source = volume.voxels();
  const std::span<float> target = scaled.writable();
  for_each_run(source.size(), [&](std::size_t first, std::size_t length) {
    for (std::size_t at = first; at < first + length; ++at)
      target[at] = source[at] == volume.padding ? NAN : static_cast<float>(scale(source[at]));
  });
  return scaled;
}

}  // namespace voxflow
