#pragma once

#include <vector>

#include "core/image/volume.h"
#include "io/image/image.h"
#include "io/transform/conventions.h"

namespace voxflow {

/// Numbers with a shape, as NumPy sees them.
struct NumberArray {
  std::vector<std::size_t> shape;
  std::vector<std::size_t> strides;  ///< In values.
  PixelType type = PixelType::float32;
  Bytes values{};
  double slope = 1;
  double intercept = 0;
};

/// With the axes x, y, z, frames and channels.
NumberArray array_of(const ImageFile& image);

/// The numbers of an array whose axes lie as one of the `voxels_` conventions says. Axes of length 1 do not count.
Field vectors_of(const NumberArray& array, Convention convention, const Grid& grid);

/// The reverse, as floats with the last axis fastest.
NumberArray array_of(const Field& vectors, Convention convention);

/// The strides of an array without gaps.
std::vector<std::size_t> dense_strides(const std::vector<std::size_t>& shape, bool first_axis_fastest);

}  // namespace voxflow
