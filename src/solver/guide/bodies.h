#pragma once

#include "core/image/volume.h"

namespace voxflow {

/// The parts of a mask that each move as one.
struct Bodies {
  /// Each voxel's body, from 1 up, or 0. A body has the voxels that share a face with it too.
  Volume numbers{};
  /// For each body, points that are spread over it, in LPS millimetres. Number 0 has none.
  std::vector<std::vector<Vec3>> points{{}};
};

/// Voxels of one value other than 0 are one body if they touch, even at a corner.
Bodies find_bodies(const Volume& mask);

}  // namespace voxflow
