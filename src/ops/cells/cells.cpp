#include "ops/cells/cells.h"

#include <algorithm>
#include <cmath>

namespace voxflow {

Cells::Cells(const Size3& volume, const Gaussian& smoothing, int widest_stride) : size(volume), gaussian(smoothing) {
  for (const int axis : {1, 2}) {
    const int cell = std::clamp(static_cast<int>(smoothing.along[axis] / least_cells_in_sigma), 1, widest_stride);
    stride[axis - 1] = cell;
    size[axis] = pieces(volume[axis], cell);
    // Averaging over a cell, and interpolating back, already do part of the blurring.
    gaussian.along[axis] = std::sqrt(smoothing.along[axis] * smoothing.along[axis] - (cell * cell - 1) / 4.0) / cell;
  }
}

}  // namespace voxflow
