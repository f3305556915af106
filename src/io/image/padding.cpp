#include "io/image/padding.h"

#include <algorithm>
#include <cmath>

#include "core/image/hounsfield.h"
#include "core/parallel.h"

namespace voxflow {
namespace {

constexpr float far_below_air = -1500;
constexpr float clear_gap = 400;

std::size_t count_between(const Pixels& pixels, std::size_t count, double low, double high) {
  return visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    std::size_t between = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const auto value = static_cast<double>(pixels.get<Pixel>(at));
      between += value > low && value < high;
    }
    return between;
  });
}

bool looks_like_padded_ct(const Pixels& pixels, std::size_t count, double padding) {
  const HounsfieldBands bands = hounsfield_bands(pixels, count);
  // A narrow field of view may hold no air. Then it takes one of the values that scanners write.
  return bands.has_air_peak() || (bands.has_tissue_peak() && (padding == -3024 || padding == -2048));
}

std::optional<float> padding_among(const Pixels& pixels, std::size_t count, std::optional<float> declared) {
  // Scanners clip real air to the same value when they pad at that level, and such padding does no harm.
  if (declared && std::abs(*declared - hounsfield_air) > 50 && count_equal(pixels, count, *declared) > 0)
    return declared;
  const double lowest = value_range(pixels, count).least;
  if (lowest > far_below_air || static_cast<float>(lowest) != lowest) return std::nullopt;
  const std::size_t padded = count_equal(pixels, count, lowest);
  // Resampling leaves a thin rim of values in between.
  const std::size_t near = count_in_runs(count, [&](std::size_t first, std::size_t length) {
    return count_between(pixels.from(first), length, lowest, lowest + clear_gap);
  });
  const bool stands_apart = padded > count / 1000 && near <= padded / 10;
  return stands_apart && looks_like_padded_ct(pixels, count, lowest) ? std::optional<float>(lowest) : std::nullopt;
}

}  // namespace

std::optional<float> find_padding(std::span<const float> voxels, std::optional<float> declared) {
  // Counting is vectorised and a minimum is not, so most volumes leave here quickly.
  const auto count_low = [&](std::size_t first, std::size_t length) {
    return std::ranges::count_if(voxels.subspan(first, length), [](float value) { return value <= far_below_air; });
  };
  if (!declared && count_in_runs(voxels.size(), count_low) == 0) return std::nullopt;
  return padding_among(pixels_of(voxels), voxels.size(), declared);
}

std::optional<float> find_padding(const Image& image, std::optional<float> declared) {
  if (!image.holds_intensities()) return std::nullopt;
  for (int at = 0; at < image.frames * image.channels; ++at) {
    const Pixels volume = image.volume(at % image.frames, at / image.frames);
    if (const std::optional<float> padding = padding_among(volume, image.grid.voxels(), declared)) return padding;
  }
  return std::nullopt;
}

}  // namespace voxflow
