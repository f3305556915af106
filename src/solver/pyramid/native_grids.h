#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Where a pair's volumes are prepared and compared, in canonical axis order. Each has the corner voxels of its file.
struct SolverGrids {
  Grid fixed;
  Grid moving;
};

SolverGrids file_grids(const Pair& pair);

/// The grids on which the detail ends: those from which the volumes were upsampled, or else the files'. It reads a
/// sample of lines on the host, and so needs voxels.
SolverGrids native_grids(const Pair& pair, const Options& options);

}  // namespace voxflow
