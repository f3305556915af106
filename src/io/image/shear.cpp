#include "io/image/shear.h"

#include <fmt/core.h>

#include <cmath>

#include "core/image/background.h"
#include "core/parallel.h"
#include "io/image/padding.h"
#include "io/image/placement.h"
#include "io/image/to_float.h"

namespace voxflow {
namespace {

/// One volume of a sheared image.
class SlantedVolume {
 public:
  SlantedVolume(const ImageHeader& header, const Bytes& voxels, int frame, int channel)
      : stored_(header.volume_in(voxels.data(), frame, channel)),
        values_(header.grid),
        goes_on_(header.holds_vectors()) {
    if (!header.holds_intensities()) return;
    channel_as_floats(header, voxels, frame, channel, values_.writable());
    values_.padding = find_padding(values_.voxels(), header.padding);
    fill_ = (values_.padding.value_or(background_of(values_)) - header.intercept) / header.slope;
  }

  /// Stores the value at `x` and `y` of slice `z` in the first pixel of `target`.
  template <typename Pixel>
  void sample(double x, double y, int z, bool blends, const Pixels& target) const {
    const Size3& size = values_.grid.size;
    if (!goes_on_ && (x < -0.5 || y < -0.5 || x >= size[0] - 0.5 || y >= size[1] - 0.5)) {
      store_pixel(fill_, target, 0);
      return;
    }
    x = std::clamp(x, 0.0, size[0] - 1.0);
    y = std::clamp(y, 0.0, size[1] - 1.0);
    const auto place = [&](double column, double row) {
      return static_cast<std::size_t>(column + size[0] * (row + 1.0 * size[1] * z));
    };
    const std::size_t nearest = place(std::round(x), std::round(y));
    if (!blends || is_missing(nearest)) return target.set(0, stored_.get<Pixel>(nearest));
    double sum = 0;
    double weights = 0;
    for (const double row : {std::floor(y), std::floor(y) + 1}) {
      for (const double column : {std::floor(x), std::floor(x) + 1}) {
        const double weight = (1 - std::abs(x - column)) * (1 - std::abs(y - row));
        if (weight == 0 || is_missing(place(column, row))) continue;
        sum += weight * static_cast<double>(stored_.get<Pixel>(place(column, row)));
        weights += weight;
      }
    }
    store_pixel(sum / weights, target, 0);
  }

 private:
  bool is_missing(std::size_t voxel) const {
    const float value = values_.voxels()[voxel];
    return !std::isfinite(value) || value == values_.padding;
  }

  Pixels stored_;
  Volume values_;  ///< Scaled, to tell what is missing.
  bool goes_on_;
  double fill_ = 0;
};

void shift_slices(const SlantedVolume& source, const Affine& to_source, const Size3& size, bool blends,
                  const Pixels& target) {
  parallel_for(size[2], [&](std::size_t z) {
    visit_pixel_type(target.type, [&]<typename Pixel>(Pixel) {
      std::size_t voxel = z * size[0] * size[1];
      for (int y = 0; y < size[1]; ++y) {
        for (int x = 0; x < size[0]; ++x) {
          const Vec3 at = to_source(Vec3(x, y, static_cast<double>(z)));
          source.sample<Pixel>(at[0], at[1], static_cast<int>(z), blends, target.from(voxel++));
        }
      }
    });
  });
}

}  // namespace

Grid rectangular_grid(const Grid& grid) {
  if (!is_sheared(grid)) return grid;
  Grid result = grid;
  Mat3 axes = transpose(grid.index_to_world().linear);
  for (int axis = 0; axis < 3; ++axis) {
    for (int earlier = 0; earlier < axis; ++earlier)
      axes[axis] = axes[axis] - dot(axes[axis], axes[earlier]) * axes[earlier];
    result.spacing[axis] = norm(axes[axis]);
    axes[axis] = (1 / result.spacing[axis]) * axes[axis];
  }
  result.direction = transpose(axes);
  const Mat3 shifts = (result.world_to_index() * grid.index_to_world()).linear;
  Vec3 first;
  for (int axis = 0; axis < 2; ++axis) {
    double last = grid.size[axis] - 1;
    for (int later = axis + 1; later < 3; ++later) {
      const double reach = shifts[axis][later] * (grid.size[later] - 1);
      (reach < 0 ? first[axis] : last) += reach;
    }
    first[axis] = std::round(first[axis]);
    result.size[axis] = checked_extent(std::round(last) - first[axis] + 1);
  }
  result.origin = result.index_to_world()(first);
  return result;
}

ImageFile without_shear(ImageFile image, OnShear method, const Warn& warn) {
  if (method == OnShear::keep || !is_sheared(image.header.grid)) return image;
  ImageHeader header = image.header;
  header.grid = rectangular_grid(image.header.grid);
  header.sheared_grid = image.header.grid;
  const Size3& size = header.grid.size;
  warn(
      fmt::format("its axes are sheared by {:.2g} degrees, as a gantry tilt leaves them; it is taken on a rectangular "
                  "grid of {} x {} x {} voxels",
                  shear_degrees(image.header.grid), size[0], size[1], size[2]));
  return {header, [header, bytes = header.bytes(), method, image = std::move(image)] {
            const Affine to_source = image.header.grid.world_to_index() * header.grid.index_to_world();
            const Bytes stored = image.load();
            Bytes voxels(bytes);
            for (int frame = 0; frame < header.frames; ++frame) {
              for (int channel = 0; channel < header.channels; ++channel) {
                shift_slices({image.header, stored, frame, channel}, to_source, header.grid.size,
                             method == OnShear::interpolate, header.volume_in(voxels.data(), frame, channel));
              }
            }
            return voxels;
          }};
}

}  // namespace voxflow
