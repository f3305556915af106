#pragma once
// Between NumPy's arrays and volumes. The package's Python code has brought them into the shapes below.

#include <nanobind/ndarray.h>

#include <string>
#include <tuple>

#include "core/image/volume.h"

namespace voxflow {

namespace nb = nanobind;

/// The name for errors; spacing, origin and direction as in ITK; and the values.
/// Those of an image are indexed [z, y, x, channel], and those of a field [component, z, y, x].
using PlacedArray = std::tuple<std::string, std::array<double, 3>, std::array<double, 3>, std::array<double, 9>,
                               nb::ndarray<nb::ro, nb::ndim<4>, nb::c_contig, nb::device::cpu>>;
/// The first three rows of a 4×4 matrix.
using MatrixRows = std::array<std::array<double, 4>, 3>;
using NumpyArray = nb::ndarray<nb::numpy>;

// These need no GIL.

/// Refers to the array's memory.
Image image_in(const PlacedArray& array);
Volume volume_in(const PlacedArray& array);
Field field_in(const PlacedArray& array);
Affine affine_in(const MatrixRows& rows);
/// Shares the image's memory, indexed [z, y, x, channel] or, if it is not interleaved, [channel, z, y, x].
NumpyArray to_numpy(const Image& image);

}  // namespace voxflow
