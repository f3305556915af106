#include "core/geometry/grid.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

/// For each world axis, the index axis that follows it most closely.
std::array<int, 3> closest_axes(const Mat3& direction) {
  std::array<int, 3> order{0, 1, 2};
  std::array<int, 3> best = order;
  double best_agreement = 0;
  do {
    double agreement = 0;
    for (int axis = 0; axis < 3; ++axis) agreement += std::abs(direction[axis][order[axis]]);
    if (agreement > best_agreement) {
      best_agreement = agreement;
      best = order;
    }
  } while (std::next_permutation(order.begin(), order.end()));
  return best;
}

}  // namespace

double Grid::voxel_volume() const { return std::abs(determinant(index_to_world().linear)); }

double Grid::finest_spacing() const {
  double finest = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 1 || voxels() == 1) finest = std::min(finest, spacing[axis]);
  }
  return finest;
}

Grid canonical(const Grid& grid) {
  const std::array<int, 3> stored_axis = closest_axes(grid.direction);
  Grid result = grid;
  Vec3 first_voxel;
  for (int axis = 0; axis < 3; ++axis) {
    const int stored = stored_axis[axis];
    const bool reversed = grid.direction[axis][stored] < 0;
    result.size[axis] = grid.size[stored];
    result.spacing[axis] = grid.spacing[stored];
    for (int row = 0; row < 3; ++row) result.direction[row][axis] = (reversed ? -1 : 1) * grid.direction[row][stored];
    if (reversed) first_voxel[stored] = grid.size[stored] - 1;
  }
  result.origin = grid.index_to_world()(first_voxel);
  return result;
}

}  // namespace voxflow
