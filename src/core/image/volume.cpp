#include "core/image/volume.h"

#include <cstdint>
#include <stdexcept>

namespace voxflow {
namespace {

bool is_float_array(const Pixels& pixels) {
  return pixels.type == PixelType::float32 && pixels.stride == 1 &&
         reinterpret_cast<std::uintptr_t>(pixels.data) % alignof(float) == 0;
}

}  // namespace

Volume::Volume(const Grid& where, std::vector<float> values, std::optional<float> missing)
    : Image{{where}, {}, missing} {
  if (values.size() != grid.voxels()) throw std::logic_error("a volume's values do not fill its grid");
  const auto owner = std::make_shared<std::vector<float>>(std::move(values));
  data = {owner, pixels_of(*owner).data};
}

Volume::Volume(const Image& image, int frame, int channel) : Image{{image.grid}, {}, image.padding} {
  const Pixels source = image.volume(frame, channel);
  data = is_float_array(source) ? std::shared_ptr<std::byte>(image.data, source.data) : allocate_image(*this).data;
  if (!is_float_array(source)) convert_to_floats(source, 1, 0, writable());
}

Field::Field(const Image& image)
    : Image{{.grid = image.grid, .channels = 3, .interleaved = false, .quantity = Quantity::vector_lps}, image.data} {
  if (image.channels != 3 || image.frames != 1) throw std::logic_error("a field has three channels and one frame");
  if (is_float_array(image.volume())) return;
  data = allocate_image(*this).data;
  for (int axis = 0; axis < 3; ++axis) convert_to_floats(image.volume(0, axis), 1, 0, writable(axis));
}

}  // namespace voxflow
