#include "core/geometry/closest_affine.h"

namespace voxflow {

// On a lattice of voxels, where the axes do not interact.
Affine closest_affine(const Field& field) {
  const Size3& size = field.grid.size;
  const Size3 step{size[0] / 16 + 1, size[1] / 16 + 1, size[2] / 16 + 1};
  Vec3 middle;
  for (int axis = 0; axis < 3; ++axis) middle[axis] = (size[axis] - 1 - (size[axis] - 1) % step[axis]) / 2.0;
  Vec3 sum;
  Vec3 spread;
  std::array<Vec3, 3> slopes{};
  double count = 0;
  for (int z = 0; z < size[2]; z += step[2]) {
    for (int y = 0; y < size[1]; y += step[1]) {
      for (int x = 0; x < size[0]; x += step[0], ++count) {
        const std::size_t voxel = (static_cast<std::size_t>(z) * size[1] + y) * size[0] + x;
        const Vec3 u = field.at(voxel);
        const Vec3 from_middle = Vec3(x, y, z) - middle;
        sum = sum + u;
        for (int axis = 0; axis < 3; ++axis) {
          slopes[axis] = slopes[axis] + from_middle[axis] * u;
          spread[axis] += from_middle[axis] * from_middle[axis];
        }
      }
    }
  }
  const Affine to_world = field.grid.index_to_world();
  for (int axis = 0; axis < 3; ++axis)
    slopes[axis] = to_world.linear.column(axis) + (spread[axis] > 0 ? 1 / spread[axis] : 0) * slopes[axis];
  const Mat3 linear = Mat3::from_columns(slopes[0], slopes[1], slopes[2]);
  return Affine{linear, to_world(middle) + (1 / count) * sum - linear * middle} * field.grid.world_to_index();
}

}  // namespace voxflow
