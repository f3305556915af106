#include "io/transform/voxel_array.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/files/file_fault.h"

namespace voxflow {
namespace {

/// Where the array of a convention has its axes.
struct ArrayOrder {
  explicit ArrayOrder(Convention convention)
      : reversed(convention == Convention::voxels_czyx || convention == Convention::voxels_zyxc),
        components_first(convention == Convention::voxels_cxyz || convention == Convention::voxels_czyx) {}

  int place_of_axis(int axis) const { return (reversed ? 2 - axis : axis) + (components_first ? 1 : 0); }
  int place_of_components() const { return components_first ? 0 : 3; }

  std::vector<std::size_t> shape(const Size3& size, int components) const {
    std::vector<std::size_t> extents(4, components);
    for (int axis = 0; axis < 3; ++axis) extents[place_of_axis(axis)] = size[axis];
    return extents;
  }

  /// Calls `visit(row, axis, first voxel)` for each component of each row of voxels.
  template <typename Visit>
  void for_each_row(const NumberArray& array, const Size3& size, Visit visit) const {
    const auto components = static_cast<int>(array.shape[place_of_components()]);
    const Pixels all{array.values.data(), array.type};
    for (int axis = 0; axis < components; ++axis) {
      const std::size_t start = (reversed ? components - 1 - axis : axis) * array.strides[place_of_components()];
      for (std::size_t row = 0; row < std::size_t{1} * size[1] * size[2]; ++row) {
        Pixels values = all.from(start + row % size[1] * array.strides[place_of_axis(1)] +
                                 row / size[1] * array.strides[place_of_axis(2)]);
        values.stride = array.strides[place_of_axis(0)];
        visit(values, axis, row * size[0]);
      }
    }
  }

  bool reversed;
  bool components_first;
};

std::vector<std::size_t> without_unit_axes(std::vector<std::size_t> shape) {
  std::erase(shape, 1);
  return shape;
}

/// `shape` differs from the array's only in axes of length 1.
NumberArray reshaped_array(const NumberArray& array, const std::vector<std::size_t>& shape) {
  NumberArray result = array;
  result.shape = shape;
  result.strides.clear();
  std::size_t next = 0;
  for (const std::size_t extent : shape) {
    while (extent > 1 && array.shape[next] == 1) ++next;
    result.strides.push_back(extent > 1 ? array.strides[next++] : 1);
  }
  return result;
}

}  // namespace

std::vector<std::size_t> dense_strides(const std::vector<std::size_t>& shape, bool first_axis_fastest) {
  std::vector<std::size_t> strides(shape.size());
  std::size_t stride = 1;
  for (std::size_t step = 0; step < shape.size(); ++step) {
    const std::size_t axis = first_axis_fastest ? step : shape.size() - 1 - step;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

NumberArray array_of(const ImageFile& image) {
  const ImageHeader& header = image.header;
  std::vector<std::size_t> shape(header.grid.size.begin(), header.grid.size.end());
  shape.push_back(header.frames);
  shape.push_back(header.channels);
  std::vector<std::size_t> strides = dense_strides(shape, true);
  if (header.interleaved) {
    for (std::size_t& stride : strides) stride *= header.channels;
    strides.back() = 1;
  }
  return {shape, strides, header.type, image.load(), header.slope, header.intercept};
}

Field vectors_of(const NumberArray& array, Convention convention, const Grid& grid) {
  const ArrayOrder order(convention);
  const std::vector<std::size_t> found = without_unit_axes(array.shape);
  const bool is_planar = grid.size[2] == 1 && found == without_unit_axes(order.shape(grid.size, 2));
  const std::vector<std::size_t> shape = order.shape(grid.size, is_planar ? 2 : 3);
  if (found != without_unit_axes(shape)) {
    throw FileFault("has the shape ({}), but {} on the fixed image needs ({})", fmt::join(found, ", "),
                    traits_of(convention).name, fmt::join(shape, ", "));
  }
  Field vectors(grid);
  order.for_each_row(reshaped_array(array, shape), grid.size, [&](const Pixels& row, int axis, std::size_t first) {
    convert_to_floats(row, array.slope, array.intercept, vectors.writable(axis).subspan(first, grid.size[0]));
  });
  return vectors;
}

NumberArray array_of(const Field& vectors, Convention convention) {
  const ArrayOrder order(convention);
  const Grid& grid = vectors.grid;
  const std::vector<std::size_t> shape = order.shape(grid.size, 3);
  NumberArray array{shape, dense_strides(shape, false), PixelType::float32, Bytes(3 * grid.voxels() * sizeof(float))};
  order.for_each_row(array, grid.size, [&](const Pixels& row, int axis, std::size_t first) {
    copy_pixels(vectors.volume(0, axis).from(first), row, grid.size[0]);
  });
  return array;
}

}  // namespace voxflow
