#include "field/derivatives.h"

#include "device/tiler.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/image/blur.h"

namespace voxflow {

Planes DerivativeOptions::deformation(Device& device, const Field& field) const {
  Planes planes = upload(device, field);
  if (removed == Affine{}) return planes;
  const Affine back = inverse(removed);
  map_field(device, planes, back.linear, displacement_on(canonical(field.grid), back), planes);
  return planes;
}

Planes DerivativeOptions::smoothed(Device& device, const Planes& values, const Grid& grid) const {
  if (window == 0) return values;
  Planes means = device.allocate(values.size(), values.components);
  blur(device, values, Gaussian(window, canonical(grid).spacing).along, means, values);
  return means;
}

Components DerivativeOptions::in_blocks(const Device& device, const Field& field, int planes,
                                        const std::function<Components(const Field&)>& measure) const {
  const Grid& grid = field.grid;
  Size3 halo;
  for (int axis = 0; axis < 3; ++axis)
    halo[axis] = 1 + static_cast<int>(gaussian_weights(window / grid.spacing[axis], grid.size[axis] - 1).size() / 2);
  const Tiler tiler{
      .device = device,
      .size = grid.size,
      .need = [&](const Box& box) { return need_of_planes(canonical(cropped(grid, box)).size, planes, 6); },
      .with_halo = halo_of(halo, grid.size),
      // Larger blocks gain nothing, unless the halo is wide, and on a CPU they would take the host's memory.
      .most_voxels = (1 << 24) + voxel_count({grid.size[0], grid.size[1], 4 * halo[2]})};
  const std::vector<Block> blocks = tiler.blocks();
  if (blocks.size() == 1) return measure(field);
  Components results;
  for (const Block& block : blocks) {
    const Box& padded = block.padded;
    Field part = zero_field(cropped(grid, padded));
    for (int axis = 0; axis < 3; ++axis)
      copy_box({pixels_of(field.components[axis]), grid.size, padded}, {pixels_of(part.components[axis]), padded.size});
    const Components values = measure(part);
    while (results.size() < values.size()) results.push_back(zeros_on_large_pages(grid.voxels()));
    for (std::size_t c = 0; c < values.size(); ++c) {
      copy_box({pixels_of(values[c]), padded.size, relative_to(padded, block.core)},
               {pixels_of(results[c]), grid.size, block.core});
    }
  }
  return results;
}

}  // namespace voxflow
