#include "field/measure/strain.h"

#include "ops/basic/transfer.h"

namespace voxflow {
namespace {

/// Projects onto the directions along which the grid has more than one voxel.
Mat3 onto_measured_axes(const Grid& grid) {
  const Mat3 kept = Mat3::diagonal(Vec3(grid.size[0] > 1, grid.size[1] > 1, grid.size[2] > 1));
  return grid.direction * kept * inverse(grid.direction);
}

std::array<Planes, 3> windowed_gradient(Device& device, const Field& field, const StrainOptions& options) {
  const Grid grid = canonical(field.grid);
  const Planes u = options.deformation(device, field);
  std::array<Planes, 3> rows;
  for (int component = 0; component < 3; ++component) {
    const Planes row = device.allocate(grid.size, 3);
    world_gradient(device, u, component, grid.world_to_index().linear, row);
    rows[component] = options.smoothed(device, row, grid);
  }
  return rows;
}

}  // namespace

Strain strain_of(Device& device, const Field& field, const StrainOptions& options) {
  constexpr int most_planes = 25;
  const Image parts = options.in_blocks(device, field, most_planes, [&](const Field& block) {
    const Size3 size = canonical(block.grid).size;
    const Planes tensor = device.allocate(size, 6);
    const Planes invariants = device.allocate(size, 4);
    strain(device, windowed_gradient(device, block, options), onto_measured_axes(field.grid), options.tensor, tensor,
           invariants);
    Image all = float_image(block.grid, 10);
    download_into(device, tensor, all, 0);
    download_into(device, invariants, all, 6);
    return all;
  });
  return {{{.grid = field.grid, .channels = 6, .interleaved = false, .tensor_rows = TensorRows::upper}, parts.data},
          {{.grid = field.grid, .frames = 3}, Volume(parts, 0, 6).data},
          Volume(parts, 0, 9)};
}

}  // namespace voxflow
