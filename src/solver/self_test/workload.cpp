#include "solver/self_test/workload.h"

#include <cmath>

namespace voxflow {
namespace {

/// A sum of products of waves along the axes, which is quick to make at any size.
Volume waves(const Size3& size, double motion) {
  Volume volume(Grid{size});
  for (const double frequency : {0.07, 0.19, 0.43, 0.83}) {
    std::array<std::vector<float>, 3> along;
    for (int axis = 0; axis < 3; ++axis) {
      for (int index = 0; index < size[axis]; ++index) {
        const double position = index + motion * std::sin(5.0 * index / size[axis] + axis);
        along[axis].push_back(static_cast<float>(std::sin(frequency * (1 + 0.13 * axis) * position + 9 * frequency)));
      }
    }
    auto voxel = volume.writable().begin();
    for (const float z : along[2]) {
      for (const float y : along[1]) {
        for (const float x : along[0]) *voxel++ += x * y * z;
      }
    }
  }
  return volume;
}

}  // namespace

Pair synthetic_pair(const Size3& size) { return {waves(size, 0), waves(size, size[0] / 64.0)}; }

}  // namespace voxflow
