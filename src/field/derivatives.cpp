#include "field/derivatives.h"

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

int DerivativeOptions::reach(const Grid& grid) const {
  return 1 + static_cast<int>(gaussian_weights(window / grid.spacing[2], grid.size[2] - 1).size() / 2);
}

}  // namespace voxflow
