#include "core/image/image.h"

#include <cstdlib>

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

Image allocate_image(const ImageLayout& layout) {
  // Unlike a vector's, these pages cost nothing until they are written.
  void* const memory = std::calloc(layout.values(), pixel_bytes(layout.type));
  if (memory == nullptr) throw std::bad_alloc();
  return {layout, {static_cast<std::byte*>(memory), std::free}};
}

Image as_image(Volume volume) {
  const auto owner = std::make_shared<std::vector<float>>(std::move(volume.voxels));
  return {{volume.grid}, {owner, pixels_of(*owner).data}, volume.padding};
}

Volume volume_of(const Image& image, int frame, int channel) {
  Volume volume{image.grid, std::vector<float>(image.grid.voxels()), image.padding};
  convert_to_floats(image.volume(frame, channel), 1, 0, volume.voxels);
  return volume;
}

}  // namespace voxflow
