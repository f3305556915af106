#include "field/derivatives.h"

#include "field/in_blocks.h"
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
  if (window == 0 && gauge == 0) return values;
  Planes means = device.allocate(values.size(), values.components);
  const Vec3 spacing = canonical(grid).spacing;
  if (gauge > 0) {
    box_mean(device, values, {gauge / spacing[0], gauge / spacing[1], gauge / spacing[2]}, means);
  } else {
    blur(device, values, Gaussian(window, spacing).along, means);
  }
  return means;
}

Image DerivativeOptions::in_blocks(const Device& device, const Field& field, int planes,
                                   const std::function<Image(const Field&)>& measure) const {
  const Grid& grid = field.grid;
  Size3 halo;
  for (int axis = 0; axis < 3; ++axis) {
    const int most = grid.size[axis] - 1;
    const std::vector<double> weights =
        gauge > 0 ? box_weights(gauge / grid.spacing[axis], most) : gaussian_weights(window / grid.spacing[axis], most);
    halo[axis] = 1 + static_cast<int>(weights.size() / 2);
  }
  return measured_in_blocks(device, grid, {halo, planes, 6},
                            [&](const Box& box) { return measure(Field(part_of(field, box))); });
}

}  // namespace voxflow
