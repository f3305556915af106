#include "field/broad_motion.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/closest_affine.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/image/blur.h"
#include "ops/image/pyramid.h"

namespace voxflow {
namespace {

constexpr int broad_cells = 32;
constexpr double broad_sigma_in_cells = broad_cells / 4.0;

}  // namespace

Field broad_motion(Device& device, const Field& field) {
  const Grid fine = canonical(field.grid);
  double cell = 0;
  for (int axis = 0; axis < 3; ++axis) cell = std::max(cell, (fine.size[axis] - 1) * fine.spacing[axis] / broad_cells);
  if (cell == 0) return field;
  Grid coarse = fine;
  Vec3 sigma;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = (fine.size[axis] - 1) * fine.spacing[axis];
    coarse.size[axis] = std::min(fine.size[axis], 1 + static_cast<int>(std::ceil(length / cell)));
    if (length > 0) coarse.spacing[axis] = length / (coarse.size[axis] - 1);
    if (length > 0) sigma[axis] = broad_sigma_in_cells * cell / coarse.spacing[axis];
  }

  // A blur would flatten the affine part at the borders.
  const Affine affine = closest_affine(field);
  const Affine displacement{affine.linear - Mat3{}, affine.offset};
  const Planes rest = upload(device, field);
  map_field(device, rest, {}, Affine{-1 * Mat3{}} * displacement * fine.index_to_world(), rest);
  const Planes blurred = device.lease(coarse.size, 3);
  blur(device, reduce_resolution(device, rest, coarse.size), sigma, blurred);
  map_field(device, blurred, {}, displacement * coarse.index_to_world(), blurred);

  return Field(download(device, blurred, coarse));
}

}  // namespace voxflow
