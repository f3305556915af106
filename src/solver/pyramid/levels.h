#pragma once

#include <vector>

#include "core/geometry/grid.h"
#include "solver/pyramid/native_grids.h"

namespace voxflow {

/// One level of the pyramid. The solver measures lengths in units of about one of the level's smallest voxel edges.
struct Level {
  int number = 0;     ///< 0 is the finest.
  double octave = 0;  ///< Doublings of the voxel size since level 0.
  Grid fixed;
  Grid moving;
  Vec3 spacing;             ///< Of the fixed grid, in units; at least 1.
  Vec3 free_axes{1, 1, 1};  ///< 0 for an axis along which nothing may move.
  double trend = 0;         ///< The sigma, in units, of the shading that is taken off both images; 0 for none.

  /// A length in units, as voxels along each axis.
  Vec3 in_voxels(double length) const { return {length / spacing[0], length / spacing[1], length / spacing[2]}; }
  /// Turns a vector in units along the fixed grid's axes into LPS millimetres.
  Mat3 units_to_world() const { return fixed.index_to_world().linear * Mat3::diagonal(in_voxels(1)); }
  /// Turns a vector in the units of `other` into this level's.
  Mat3 units_from(const Level& other) const { return inverse(units_to_world()) * other.units_to_world(); }
  /// From fixed to moving voxel indices, through an alignment in the world.
  Affine to_moving(const Affine& alignment) const {
    return moving.world_to_index() * alignment * fixed.index_to_world();
  }
};

/// The grid with the same corner voxels and about this spacing. Coarser axes stay, and none drops below four voxels.
Grid coarsened(const Grid& grid, double spacing);

/// The geometric mean of its lengths along the axes that have more than one voxel.
double mean_extent(const Grid& grid);

/// How much a map enlarges lengths on the whole, to the nearest half octave.
double rounded_scale(const Affine& map);

/// Coarse to fine; the last level has the fixed grid itself.
std::vector<Level> plan_levels(const Grid& fixed, const Grid& moving, const Options& options,
                               const Affine& alignment = {});
/// Free along the axes that the options allow.
std::vector<Level> plan_levels(const Pair& pair, const SolverGrids& grids, const Options& options,
                               const Affine& alignment = {});

}  // namespace voxflow
