#include "solver/deform/initial_field.h"

#include "core/geometry/closest_affine.h"
#include "core/geometry/overlap.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/image/pyramid.h"
#include "solver/registration.h"

namespace voxflow {

InitialField::InitialField(Device& device, const Field& field, const Level& finest)
    : device_(device),
      affine_(closest_affine(field)),
      units_to_world_(finest.units_to_world()),
      rest_(device.allocate(finest.fixed.size, 3)),
      level_rest_(device.allocate(finest.fixed.size, 3)),
      total_(device.allocate(finest.fixed.size, 3)) {
  if (!overlap(finest.fixed, field.grid, {})) throw UnusableStart("it does not overlap the fixed volume");
  const Grid grid = canonical(field.grid);
  const Planes given = upload(device, field);
  const Affine to_units{inverse(affine_.linear * units_to_world_)};
  map_field(device, given, to_units.linear,
            to_units * Affine{Mat3{} - affine_.linear, -1 * affine_.offset} * grid.index_to_world(), given);
  resample(device, given, grid.world_to_index() * finest.fixed.index_to_world(), {}, {}, std::nullopt, rest_);
}

void InitialField::enter(const Level& level, const LevelPlanes& planes) {
  level_spacing_ = level.spacing;
  level_rest_ = level_rest_.like(planes.field);
  total_ = total_.like(planes.field);
  reduce_resolution(device_, rest_, level_rest_, planes.spare_field, planes.unknowns.dual);
  map_field(device_, level_rest_, inverse(level.units_to_world()) * units_to_world_, {0 * Mat3{}}, level_rest_);
}

Planes InitialField::after(const Planes& field) {
  compose(device_, field, INFINITY, level_rest_, level_spacing_, total_);
  return total_;
}

}  // namespace voxflow
