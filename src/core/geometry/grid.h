#pragma once

#include <array>
#include <cstddef>

#include "core/geometry/geometry.h"

namespace voxflow {

/// Voxels along x, y and z; x runs fastest in memory.
using Size3 = std::array<int, 3>;

inline std::size_t voxel_count(const Size3& size) { return std::size_t{1} * size[0] * size[1] * size[2]; }

/// NIfTI's names for the world that a grid lies in: 1 is the scanner's, 4 is MNI 152, and 0 leaves that form out.
struct FormCodes {
  short sform = 1;
  short qform = 1;

  bool operator==(const FormCodes&) const = default;
};

/// Where voxels lie in ITK's world: LPS millimetres.
struct Grid {
  Size3 size{1, 1, 1};
  Vec3 spacing{1, 1, 1};
  Vec3 origin{};     ///< The centre of the first voxel.
  Mat3 direction{};  ///< Column i is the unit vector of index axis i.
  FormCodes form_codes{};

  /// Whether the voxels lie at the same places, whatever the world is called.
  bool operator==(const Grid& other) const {
    return size == other.size && spacing == other.spacing && origin == other.origin && direction == other.direction;
  }

  std::size_t voxels() const { return voxel_count(size); }
  Affine index_to_world() const { return {direction * Mat3::diagonal(spacing), origin}; }
  Affine world_to_index() const { return inverse(index_to_world()); }
  double voxel_volume() const;
  Vec3 center() const { return index_to_world()(0.5 * Vec3(size[0] - 1, size[1] - 1, size[2] - 1)); }
  /// Among the axes that have more than one voxel, if there are any.
  double finest_spacing() const;
};

/// x ↦ map(x) − x, from the voxel indices of `grid`.
inline Affine displacement_on(const Grid& grid, const Affine& map) {
  return Affine{map.linear - Mat3{}, map.offset} * grid.index_to_world();
}

/// The same voxels with index axes permuted and reversed to lie closest to L, P and S.
Grid canonical(const Grid& grid);

}  // namespace voxflow
