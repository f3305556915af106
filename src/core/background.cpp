#include "core/background.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/hounsfield.h"

namespace voxflow {
namespace {

constexpr double hounsfield_air = -1000;
/// Most scanners store nothing lower.
constexpr double clipped_air = -1024;

/// Counts the faces across axes of more than one voxel, so a slice has its four edges.
double share_of_faces(const Pixels& pixels, const Size3& size, double value) {
  const std::array<std::size_t, 3> stride{1, voxel_count({size[0], 1, 1}), voxel_count({size[0], size[1], 1})};
  std::size_t equal = 0;
  std::size_t all = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] == 1) continue;
    const int along = axis == 0 ? 1 : 0;
    const int across = 3 - axis - along;
    for (const int face : {0, size[axis] - 1}) {
      for (int row = 0; row < size[across]; ++row) {
        Pixels line = pixels.from(face * stride[axis] + row * stride[across]);
        line.stride *= stride[along];
        equal += count_equal(line, size[along], value);
        all += size[along];
      }
    }
  }
  return all == 0 ? 0 : static_cast<double>(equal) / all;
}

double background_of_pixels(const Pixels& pixels, const Size3& size, std::optional<float> padding) {
  const std::size_t count = voxel_count(size);
  const ValueRange range = value_range(pixels, count);
  if (!(range.least < 0)) return 0;
  if ((padding && *padding < hounsfield_air) || hounsfield_bands(pixels, count).has_air_peak()) {
    const bool is_clipped = count_equal(pixels, count, clipped_air) > count_equal(pixels, count, hounsfield_air);
    return is_clipped && padding != clipped_air ? clipped_air : hounsfield_air;
  }
  const bool may_be_background = range.least < range.greatest && range.least != padding;
  return may_be_background && share_of_faces(pixels, size, range.least) > 1.0 / 3 ? range.least : 0;
}

}  // namespace

float background_of(const Volume& volume) {
  return static_cast<float>(background_of_pixels(pixels_of(volume.voxels), volume.grid.size, volume.padding));
}

double background_of(const Image& image, int frame, int channel) {
  if (!image.holds_intensities()) return 0;
  return background_of_pixels(image.volume(frame, channel), image.grid.size, image.padding);
}

std::size_t padded_voxels(const Volume& volume) {
  return volume.padding ? std::ranges::count(volume.voxels, *volume.padding) : 0;
}

std::size_t padded_voxels(const Image& image) {
  return image.padding ? count_equal(image.pixels(), image.values(), *image.padding) : 0;
}

std::string padding_note(std::size_t voxels, float padding) {
  return fmt::format("{} voxels are CT padding ({:g}) and count as missing", voxels, padding);
}

}  // namespace voxflow
