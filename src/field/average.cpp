#include "field/average.h"

#include "ops/transfer.h"

namespace voxflow {

ImageAverage::ImageAverage(Device& device, const ImageLayout& layout, Total kind)
    : device_(device), layout_(layout), kind_(kind), totals_(std::size_t{1} * layout.frames * layout.channels) {
  layout_.type = PixelType::float32;
  for (Planes& totals : totals_) totals = device.allocate(canonical(layout.grid).size, 2);
}

void ImageAverage::add(const Image& image, double weight) {
  for (int at = 0; at < std::ssize(totals_); ++at) {
    const Volume volume = volume_of(image, at % layout_.frames, at / layout_.frames);
    add_weighted(device_, upload(device_, volume), 0, weight, kind_, totals_[at]);
  }
}

Image ImageAverage::result() const {
  Image image = allocate_image(layout_);
  for (int at = 0; at < std::ssize(totals_); ++at) {
    copy_pixels(pixels_of(download(device_, totals_[at].first(1), layout_.grid)[0]),
                image.volume(at % layout_.frames, at / layout_.frames), layout_.grid.voxels());
  }
  return image;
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
