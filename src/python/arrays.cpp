#include "python/arrays.h"

#include <algorithm>
#include <climits>

#include "core/error.h"
#include "io/image/from_memory.h"

namespace voxflow {
namespace {

nb::dlpack::dtype dtype_of(PixelType type) {
  return visit_pixel_type(type, [](auto pixel) { return nb::dtype<decltype(pixel)>(); });
}

PixelType pixel_type_of(nb::dlpack::dtype dtype, const std::string& name) {
  for (const std::string_view type : pixel_type_names) {
    if (dtype_of(*parse_pixel_type(type)) == dtype) return *parse_pixel_type(type);
  }
  throw DataError(name, "its values are not real numbers");
}

Image view_of(const PlacedArray& array, bool interleaved) {
  const auto& [name, spacing, origin, direction, values] = array;
  std::array<int, 4> shape{};
  for (int axis = 0; axis < 4; ++axis) {
    if (values.shape(axis) > INT_MAX) throw DataError(name, "it is too long along one axis");
    shape[axis] = static_cast<int>(values.shape(axis));
  }
  if (!interleaved) std::rotate(shape.begin(), shape.begin() + 1, shape.end());
  const ImageLayout layout{
      .grid = checked_grid(grid_from({shape[2], shape[1], shape[0]}, spacing, origin, direction), name),
      .type = pixel_type_of(values.dtype(), name),
      .channels = shape[3],
      .interleaved = interleaved};
  return borrowed_image(layout, values.data());
}

}  // namespace

Image image_in(const PlacedArray& array) { return with_padding(view_of(array, true)); }

Volume volume_in(const PlacedArray& array) { return checked_as_volume(view_of(array, true), std::get<0>(array)); }

Field field_in(const PlacedArray& array) {
  const Image image = view_of(array, false);
  if (image.channels != 3) throw DataError(std::get<0>(array), "a field has three components");
  return checked_field(Field(image), std::get<0>(array));
}

Affine affine_in(const MatrixRows& rows) {
  Affine map;
  for (int row = 0; row < 3; ++row) {
    map.linear[row] = {rows[row][0], rows[row][1], rows[row][2]};
    map.offset[row] = rows[row][3];
  }
  return map;
}

NumpyArray to_numpy(const Image& image) {
  const Size3& size = image.grid.size;
  std::array<std::size_t, 4> shape{};
  std::ranges::copy(std::array{size[2], size[1], size[0], image.channels}, shape.begin());
  if (!image.interleaved) std::rotate(shape.begin(), shape.begin() + 3, shape.end());
  const nb::capsule owner(new Image(image), [](void* copy) noexcept { delete static_cast<Image*>(copy); });
  return {image.data.get(), shape.size(), shape.data(), owner, nullptr, dtype_of(image.type)};
}

}  // namespace voxflow
