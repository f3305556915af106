#include "solver/align/region.h"

#include <algorithm>

namespace voxflow {

Region::Region(const Grid& volume, const Mass& mass)
    : grid(volume),
      center_of_mass(volume.index_to_world()(mass.center)),
      radius(norm(Mat3::diagonal(volume.spacing) * mass.deviation)) {
  Vec3 middle;
  for (int axis = 0; axis < 3; ++axis) {
    // A ball ends at 2.2 standard deviations; the rest takes in its surroundings.
    const double reach = 3 * mass.deviation[axis] + 1;
    // Smoothing, and the edge of the other volume's view, distort the outermost voxels.
    const double rim = grid.size[axis] >= 24 ? 2 : 0;
    const double last = grid.size[axis] - 1 - rim;
    const double low = std::clamp(mass.center[axis] - reach, rim, last - rim);
    const double high = std::clamp(mass.center[axis] + reach, 2 * rim, last);
    middle[axis] = (low + high) / 2;
    extent[axis] = (high - low) * grid.spacing[axis];
  }
  cube_to_world = {grid.direction * Mat3::diagonal(extent), grid.index_to_world()(middle)};
}

double Region::voxels_at(double spacing) const {
  double voxels = 1;
  for (int axis = 0; axis < 3; ++axis) voxels *= extent[axis] / std::max(spacing, grid.spacing[axis]) + 1;
  return voxels;
}

}  // namespace voxflow
