#include "field/measure/cylindrical_strain.h"

#include "core/parallel.h"

namespace voxflow {

Image cylindrical_strain(const Image& tensor, const LongAxis& axis) {
  const Grid& grid = tensor.grid;
  const Affine to_world = grid.index_to_world();
  const Vec3 nowhere(NAN, NAN, NAN);
  const Vec3 longitudinal = std::ranges::min(grid.size) > 1 ? axis.direction : nowhere;
  const double on_axis = 1e-3 * grid.finest_spacing();
  Image strains = allocate_image({.grid = grid, .frames = 3});
  const std::array frames{strains.volume(0), strains.volume(1), strains.volume(2)};
  parallel_for(grid.size[2], [&](std::size_t z) {
    std::size_t voxel = z * grid.size[0] * grid.size[1];
    for (int y = 0; y < grid.size[1]; ++y) {
      for (int x = 0; x < grid.size[0]; ++x, ++voxel) {
        const auto entry = [&](int channel) { return tensor.plane(channel)[voxel]; };
        const Mat3 strain{{Vec3(entry(0), entry(1), entry(2)), Vec3(entry(1), entry(3), entry(4)),
                           Vec3(entry(2), entry(4), entry(5))}};
        const Vec3 around = cross(axis.direction, to_world(Vec3(x, y, static_cast<double>(z))) - axis.point);
        const double distance = norm(around);
        const Vec3 circumferential = distance > on_axis ? 1 / distance * around : nowhere;
        const std::array directions{cross(circumferential, axis.direction), circumferential, longitudinal};
        for (int frame = 0; frame < 3; ++frame)
          frames[frame].set(voxel, static_cast<float>(dot(directions[frame], strain * directions[frame])));
      }
    }
  });
  return strains;
}

}  // namespace voxflow
