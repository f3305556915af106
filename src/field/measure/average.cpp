#include "field/measure/average.h"

#include <algorithm>

#include "core/error.h"
#include "core/parallel.h"
#include "ops/basic/transfer.h"

namespace voxflow {
namespace {

std::span<double> doubles_in(const Image& image) {
  return {reinterpret_cast<double*>(image.data.get()), image.values()};
}

ImageLayout with_doubles(ImageLayout layout) {
  layout.type = PixelType::float64;
  return layout;
}

}  // namespace

ImageAverage::ImageAverage(const ImageLayout& layout, Total kind)
    : totals_(allocate_image(with_doubles(layout))), weights_(kind == Total::Mean ? layout.values() : 0), kind_(kind) {}

void ImageAverage::add(const Image& image, double weight) {
  if (weight == 0) return;
  const std::span<double> totals = doubles_in(totals_);
  const std::size_t slices = image.grid.size[2];
  const std::size_t area = image.grid.voxels() / slices;
  parallel_for(slices * image.frames * image.channels, [&](std::size_t number) {
    const auto slice_of = [&](const Image& whole) {
      const auto volume = static_cast<int>(number / slices);
      return whole.volume(volume % image.frames, volume / image.frames).from(number % slices * area);
    };
    std::vector<double> values(area);
    copy_pixels(slice_of(image), pixels_of_doubles(values), area);
    const Pixels target = slice_of(totals_);
    const std::size_t first = (target.data - totals_.data.get()) / sizeof(double);
    for (std::size_t voxel = 0; voxel < area; ++voxel) {
      const double value = values[voxel];
      if (!std::isfinite(value) || value == image.padding) continue;
      const std::size_t at = first + voxel * target.stride;
      if (kind_ == Total::Mean) weights_[at] += weight;
      totals[at] += kind_ == Total::Mean ? weight / weights_[at] * (value - totals[at]) : weight * value;
    }
  });
}

Image ImageAverage::result(double empty) && {
  const std::span<double> totals = doubles_in(totals_);
  if (!std::ranges::all_of(totals, [](double total) { return std::isfinite(total); }))
    throw DataError("the inputs add up to more than the range of 64-bit floats; scale them down");
  for (std::size_t at = 0; at < weights_.size(); ++at) {
    if (weights_[at] == 0) totals[at] = empty;
  }
  return std::move(totals_);
}

FieldAverage::FieldAverage(Device& device, const Grid& grid, Total kind) : device_(device), grid_(grid), kind_(kind) {
  for (Planes& totals : totals_) totals = device.allocate(canonical(grid).size, 2);
}

void FieldAverage::add(const Field& field, double weight) {
  const Planes planes = upload(device_, field);
  for (int axis = 0; axis < 3; ++axis) add_weighted(device_, planes, axis, weight, kind_, totals_[axis]);
}

Field FieldAverage::result() const {
  Field field{grid_, {}};
  for (int axis = 0; axis < 3; ++axis)
    field.components[axis] = std::move(download(device_, totals_[axis].first(1), grid_)[0]);
  return field;
}

}  // namespace voxflow
