#pragma once
// Label maps and masks cannot be interpolated, so they go to a level's grid by their nearest voxels.

#include "core/parallel.h"
#include "solver/memory/storage.h"

namespace voxflow {

/// Each voxel of `grid` gets `mark(n)`, where n is the number of the nearest voxel of `source`, or 0 beyond that.
template <typename Mark>
Volume nearest_marks(const Grid& source, const Grid& grid, Mark mark) {
  Volume marks(grid);
  float* const values = marks.writable().data();
  const Affine to_source = source.world_to_index() * grid.index_to_world();
  parallel_for(grid.size[2], [&](std::size_t z) {
    const auto [columns, rows, slices] = source.size;
    const auto [per_x, per_y, per_z] = to_source.linear.column(0).values;
    for (int y = 0; y < grid.size[1]; ++y) {
      // A little over a half, so that rounding errors do not decide between two voxels that are equally near.
      const auto [first_x, first_y, first_z] = (to_source(Vec3(0, y, z)) + Vec3(0.5001, 0.5001, 0.5001)).values;
      float* const row = values + (z * grid.size[1] + y) * grid.size[0];
      for (int x = 0, end = grid.size[0]; x < end; ++x) {
        const double i = first_x + x * per_x;
        const double j = first_y + x * per_y;
        const double k = first_z + x * per_z;
        if (!(i >= 0 && i < columns && j >= 0 && j < rows && k >= 0 && k < slices)) continue;
        row[x] = mark((static_cast<std::size_t>(k) * rows + static_cast<int>(j)) * columns + static_cast<int>(i));
      }
    }
  });
  return marks;
}

/// A mask's values, with 0 for those that are missing.
Volume mask_on(const Volume& mask, const Grid& grid);

/// Each voxel of 0 takes the greatest value among its six neighbours. Differences at a voxel read those too.
Volume widened(const Volume& marks);

/// On a grid in the device's order of axes, as floats. In a rehearsal, `marks` may lack its voxels.
StoredPlanes stored_marks(const SolverJob& job, const Volume& marks, const Grid& grid);

}  // namespace voxflow
