#pragma once

#include <string_view>

#include "core/geometry/grid.h"

namespace voxflow {

/// Between NIfTI's world and ITK's, either way.
inline Affine flip_ras_lps(const Affine& index_to_world) {
  return Affine{Mat3::diagonal({-1, -1, 1}), {}} * index_to_world;
}

inline Affine scaled(double factor, const Affine& map) { return {factor * map.linear, factor * map.offset}; }

/// The millimetres in a unit of length as people spell it, or 0 if it is none.
double millimetres_per(std::string_view unit);

/// The grid that a file's voxel-to-world map describes, with axes at exact right angles. A single slice may lack its
/// third axis. Refuses a map that is sheared by more than rounding, flat, or not finite.
Grid place_grid(const Size3& size, const Affine& index_to_world);

/// Likewise, but a sheared map keeps its slanted axes. See shear.h.
Grid place_stored_grid(const Size3& size, const Affine& index_to_world);

bool is_sheared(const Grid& grid);
/// How far two axes are from a right angle, at most.
double shear_degrees(const Grid& grid);

}  // namespace voxflow
