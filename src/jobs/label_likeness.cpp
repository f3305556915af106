#include "jobs/label_likeness.h"

namespace voxflow {
namespace {

struct NeighbourTally {
  bool is_whole = true;
  std::size_t equal = 0;
  std::size_t different = 0;

  bool is_flat() const { return is_whole && equal > 3 * different; }
};

/// Of every so many rows.
template <typename Pixel>
void tally_neighbours(const Pixels& pixels, const Size3& size, std::size_t row_step, NeighbourTally& tally) {
  const auto background = pixels.get<Pixel>(0);
  const auto counts = [&](Pixel value) { return value != background && !std::isnan(value); };
  const std::size_t width = size[0];
  const std::size_t height = size[1];
  for (std::size_t row = 0; row < height * size[2] && tally.is_whole; row += row_step) {
    for (std::size_t x = 0, at = row * width; x < width; ++x, ++at) {
      const auto value = pixels.get<Pixel>(at);
      if constexpr (std::is_floating_point_v<Pixel>) {
        if (!std::isnan(value) && value != std::rint(value)) tally.is_whole = false;
      }
      if (!counts(value)) continue;
      const auto compare = [&](std::size_t back) {
        if (const auto other = pixels.get<Pixel>(at - back); counts(other))
          ++(other == value ? tally.equal : tally.different);
      };
      if (x > 0) compare(1);
      if (row % height > 0) compare(width);
      if (row >= height) compare(width * height);
    }
  }
}

NeighbourTally tally_of(const Image& image, std::size_t row_step) {
  NeighbourTally tally;
  visit_pixel_type(image.type, [&]<typename Pixel>(Pixel) {
    for (int volume = 0; volume < image.frames * image.channels; ++volume) {
      const Pixels pixels = image.volume(volume / image.channels, volume % image.channels);
      tally_neighbours<Pixel>(pixels, image.grid.size, row_step, tally);
    }
  });
  return tally;
}

}  // namespace

bool has_flat_regions(const Image& image) {
  // A sample spares a large scan the whole count. It may miss a small label, so it can only say no.
  constexpr std::size_t sampled_values = 300'000;
  constexpr std::size_t telling_pairs = 10'000;
  if (const std::size_t row_step = image.values() / sampled_values; row_step > 1) {
    const NeighbourTally sample = tally_of(image, row_step | 1);
    if (!sample.is_whole || (sample.different > telling_pairs && sample.different > sample.equal)) return false;
  }
  return tally_of(image, 1).is_flat();
}

bool is_label_map(const Image& image) {
  return image.channels == 1 && !is_directed(image.quantity) && has_flat_regions(image) &&
         value_range(image.pixels(), image.values()).least >= 0;
}

}  // namespace voxflow
