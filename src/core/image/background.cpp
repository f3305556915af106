#include "core/image/background.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/image/hounsfield.h"

namespace voxflow {
namespace {

/// The finite values on the faces across axes of more than one voxel, so a slice has its four edges.
std::vector<double> values_on_faces(const Pixels& pixels, const Size3& size) {
  const std::array<std::size_t, 3> stride{1, voxel_count({size[0], 1, 1}), voxel_count({size[0], size[1], 1})};
  std::vector<double> values;
  visit_pixel_type(pixels.type, [&]<typename Pixel>(Pixel) {
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] == 1) continue;
      const int along = axis == 0 ? 1 : 0;
      const int across = 3 - axis - along;
      for (const int face : {0, size[axis] - 1}) {
        for (int row = 0; row < size[across]; ++row) {
          for (int at = 0; at < size[along]; ++at)
            values.push_back(static_cast<double>(
                pixels.get<Pixel>(face * stride[axis] + row * stride[across] + at * stride[along])));
        }
      }
    }
  });
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return values;
}

/// The level that the faces show at the very bottom of the range, if they show one.
double floor_on_faces(std::vector<double> faces, const ValueRange& range) {
  if (faces.empty()) return 0;
  if (std::ranges::count(faces, range.least) > std::ssize(faces) / 3) return range.least;
  // Noise lifts a floor off the least value, but leaves it much nearer to that than to 0.
  std::ranges::nth_element(faces, faces.begin() + std::ssize(faces) / 2);
  const double median = faces[faces.size() / 2];
  return median < 0.8 * range.least && range.greatest > 0 ? median : 0;
}

double background_of_pixels(const Pixels& pixels, const Size3& size, std::optional<float> padding) {
  const std::size_t count = voxel_count(size);
  const ValueRange range = value_range(pixels, count);
  if (!(range.least < 0)) return 0;
  const HounsfieldBands bands = hounsfield_bands(pixels, count);
  if ((padding && *padding < hounsfield_air) || bands.has_air_peak())
    return bands.at_clipped_air > bands.at_air && padding != clipped_air ? clipped_air : hounsfield_air;
  const bool may_be_background = range.least < range.greatest && range.least != padding;
  return may_be_background ? floor_on_faces(values_on_faces(pixels, size), range) : 0;
}

}  // namespace

float background_of(const Volume& volume) { return static_cast<float>(background_of(volume, 0)); }

double background_of(const Image& image, int frame, int channel) {
  if (!image.holds_intensities()) return 0;
  return background_of_pixels(image.volume(frame, channel), image.grid.size, image.padding);
}

std::size_t padded_voxels(const Image& image) {
  return image.padding ? count_equal(image.pixels(), image.values(), *image.padding) : 0;
}

std::string padding_note(std::size_t voxels, float padding) {
  return fmt::format("{} voxels are CT padding ({:g}) and count as missing", voxels, padding);
}

}  // namespace voxflow
