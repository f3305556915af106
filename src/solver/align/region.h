#pragma once

#include "core/geometry/grid.h"
#include "ops/align/mass.h"

namespace voxflow {

/// The box around a volume's content, along its grid's axes. Empty space and masked parts outside it are left out.
struct Region {
  Region(const Grid& volume, const Mass& mass);

  Vec3 center() const { return cube_to_world.offset; }
  /// Along an axis of one voxel, the box has no thickness.
  bool is_flat(int axis) const { return grid.size[axis] == 1; }
  bool is_solid() const { return !is_flat(0) && !is_flat(1) && !is_flat(2); }
  /// How many voxels it holds when the grid is coarsened to this spacing.
  double voxels_at(double spacing) const;

  Grid grid;
  Vec3 center_of_mass;
  double radius;  ///< Of gyration.
  Vec3 extent;
  Affine cube_to_world;  ///< From the cube between −0.5 and 0.5.
};

}  // namespace voxflow
