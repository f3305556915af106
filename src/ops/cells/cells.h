#pragma once

#include "ops/image/blur.h"

namespace voxflow {

/// A grid for what a Gaussian makes smooth. It keeps every x, but of a wide Gaussian's rows and slices only some.
struct Cells {
  static constexpr double least_cells_in_sigma = 1.231;

  /// The Gaussian is in voxels of `volume`.
  Cells(const Size3& volume, const Gaussian& smoothing, int widest_stride = 4);

  bool are_voxels() const { return stride[0] == 1 && stride[1] == 1; }

  std::array<std::int32_t, 2> stride{};  ///< Along y and z.
  Size3 size{};
  Gaussian gaussian;  ///< What is left to do on this grid, in its cells.
};

}  // namespace voxflow
