#pragma once

#include <cmath>

#include "core/image/volume.h"

namespace voxflow {

/// Reads a volume on the host in canonical axis order, so that a sample of it does not depend on the file's order.
class CanonicalVoxels {
 public:
  explicit CanonicalVoxels(const Volume& volume)
      : grid_(canonical(volume.grid)), voxels_(volume.voxels()), padding_(volume.padding.value_or(NAN)) {
    const Affine to_file = volume.grid.world_to_index() * grid_.index_to_world();
    std::ptrdiff_t pitch = 1;
    for (int stored = 0; stored < 3; pitch *= volume.grid.size[stored++]) {
      for (int axis = 0; axis < 3; ++axis) {
        const auto step = std::lround(to_file.linear[stored][axis]);
        strides_[axis] += pitch * step;
        if (step < 0) first_ += pitch * (grid_.size[axis] - 1);
      }
    }
  }

  const Grid& grid() const { return grid_; }

  /// NaN for padding.
  float at(const Size3& voxel) const {
    const float value = voxels_[first_ + voxel[0] * strides_[0] + voxel[1] * strides_[1] + voxel[2] * strides_[2]];
    return value == padding_ ? NAN : value;
  }

  /// The voxel of this number in a sequence that fills the volume evenly, but for a share of it at each side.
  Size3 scattered(int number, double margin = 0) const {
    // The inverse powers of the root of x⁴ = x + 1 (Roberts, 2018).
    constexpr Vec3 steps{0.8191725134, 0.6710436067, 0.5497004779};
    Size3 voxel;
    for (int axis = 0; axis < 3; ++axis) {
      const double place = 0.5 + number * steps[axis];
      voxel[axis] = static_cast<int>((margin + (1 - 2 * margin) * (place - std::floor(place))) * grid_.size[axis]);
    }
    return voxel;
  }

 private:
  Grid grid_;
  std::span<const float> voxels_;
  float padding_;
  std::ptrdiff_t first_ = 0;
  std::array<std::ptrdiff_t, 3> strides_{};
};

}  // namespace voxflow
