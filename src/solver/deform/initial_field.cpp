#include "solver/deform/initial_field.h"

#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/warp.h"

namespace voxflow {

Planes rest_of(Device& device, const Field& field, const Affine& alignment, const Level& level) {
  const Grid grid = canonical(field.grid);
  Planes rest = device.allocate(level.fixed.size, 3);
  const Planes given = upload(device, field);
  const Affine to_units{inverse(alignment.linear * level.units_to_world())};
  map_field(device, given, to_units.linear,
            to_units * Affine{Mat3{} - alignment.linear, -1 * alignment.offset} * grid.index_to_world(), given);
  resample(device, given, grid.world_to_index() * level.fixed.index_to_world(), {}, {}, std::nullopt, rest);
  return rest;
}

Planes InitialField::after(Device& device, const Level& level, const Planes& field) const {
  if (!rest) return field;
  if (first == Size3{} && rest.size() == field.size()) {
    compose(device, field, INFINITY, rest, level.spacing, total);
  } else {
    // The same sum in two passes, as compose() takes both fields on one grid.
    resample(device, rest, {.offset = Vec3(first[0], first[1], first[2])}, field, Mat3::diagonal(level.in_voxels(1)),
             std::nullopt, total);
    combine(device, 1, field, 1, total, total);
  }
  return total;
}

}  // namespace voxflow
