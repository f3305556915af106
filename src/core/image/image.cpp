#include "core/image/image.h"

#include <cstdlib>

#include "os/bytes.h"

namespace voxflow {

int stored_channel(TensorRows rows, int channel) {
  return rows == TensorRows::lower && (channel == 2 || channel == 3) ? 5 - channel : channel;
}

bool ImageLayout::holds_vectors() const {
  if (quantity == Quantity::scalars || is_tensor(quantity)) return false;
  return !is_integer(type) && frames == 1 && (channels == 3 || (channels == 2 && grid.size[2] == 1));
}

bool ImageLayout::holds_intensities() const {
  if (quantity != Quantity::unstated) return quantity == Quantity::scalars;
  return !holds_vectors() && tensor_rows == TensorRows::none;
}

Pixels ImageLayout::volume_in(std::byte* data, int frame, int channel) const {
  channel = stored_channel(tensor_rows, channel);
  const Pixels all{data, type};
  if (!interleaved) return all.from((static_cast<std::size_t>(channel) * frames + frame) * grid.voxels());
  return {all.address(frame * grid.voxels() * channels + channel), type, static_cast<std::size_t>(channels)};
}

std::span<float> Image::writable(int index) {
  if (data && data.use_count() != 1) data = cropped(*this, whole(grid.size)).data;
  return {const_cast<float*>(plane(index).data()), plane(index).size()};
}

Image allocate_image(const ImageLayout& layout) {
  void* const memory = std::calloc(layout.values(), pixel_bytes(layout.type));
  if (memory == nullptr) throw std::bad_alloc();
  prefer_large_pages(memory, layout.values() * pixel_bytes(layout.type));
  return {layout, {static_cast<std::byte*>(memory), std::free}};
}

Image float_image(const Grid& grid, int channels) {
  return allocate_image({.grid = grid, .channels = channels, .interleaved = false});
}

Image borrowed_image(const ImageLayout& layout, const void* values) {
  return {layout, {std::shared_ptr<void>(), static_cast<std::byte*>(const_cast<void*>(values))}};
}

Image cropped(const Image& image, const Box& box) {
  Image part = image;
  part.grid = cropped(image.grid, box);
  part.data = allocate_image(part).data;
  for (int frame = 0; frame < image.frames; ++frame) {
    for (int channel = 0; channel < image.channels; ++channel)
      copy_box({image.volume(frame, channel), image.grid.size, box}, {part.volume(frame, channel), box.size});
  }
  return part;
}

}  // namespace voxflow
