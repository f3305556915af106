#include "field/invert.h"

#include <algorithm>
#include <cmath>

#include "core/closest_affine.h"
#include "core/error.h"
#include "ops/arithmetic.h"
#include "ops/reduce.h"
#include "ops/transfer.h"
#include "ops/warp.h"

namespace voxflow {

// The field is split into x ↦ affine(x + rest(x)), so that Newton's method starts close, whatever the rotation.
Inversion invert_field(Device& device, const Field& field, const Grid& grid) {
  const Affine closest = closest_affine(field);
  const Affine back = std::abs(determinant(closest.linear)) > 1e-6 ? inverse(closest) : Affine{};
  const Grid from = canonical(field.grid);
  const Grid onto = canonical(grid);
  const Affine to_index{from.world_to_index().linear};
  const Planes rest = upload(device, field);
  map_field(device, rest, to_index.linear * back.linear, to_index * displacement_on(from, back), rest);

  const Affine to_rest = from.world_to_index() * back * onto.index_to_world();
  const Planes result = device.allocate(onto.size, 3);
  invert(device, rest, {1, 1, 1}, to_rest, result);

  Inversion inversion{{grid, {}}};
  {
    const Planes misses = device.allocate(onto.size, 3);
    resample(device, rest, to_rest, result, {}, std::nullopt, misses);
    combine(device, 1, misses, 1, result, misses);
    for (int axis = 0; axis < 3; ++axis) {
      const Statistics range = reduce(device, misses, axis);
      if (range.not_finite > 0)
        throw DeviceError("the inverse is not finite: the device failed, or the field is extreme");
      inversion.worst_error = std::max<double>({inversion.worst_error, -range.least, range.greatest});
    }
  }
  map_field(device, result, from.index_to_world().linear, displacement_on(onto, back), result);
  std::ranges::move(download(device, result, grid), inversion.field.components.begin());
  return inversion;
}

}  // namespace voxflow
