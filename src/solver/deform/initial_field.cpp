#include "solver/deform/initial_field.h"

#include "ops/basic/arithmetic.h"

namespace voxflow {

StoredPlanes rest_of(const SolverJob& job, const Field& field, const Affine& alignment, const Level& level) {
  const Affine to_units{inverse(alignment.linear * level.units_to_world())};
  const Affine without_alignment = to_units * Affine{Mat3{} - alignment.linear, -1 * alignment.offset};
  return StoredPlanes::computed(job, level.fixed.size, 3, Format::Float, [&](const Box& box) {
    const Grid block = cropped(level.fixed, box);
    const Box part = job.covering(field.grid, block, 1);
    const Grid grid = canonical(cropped(field.grid, part));
    Planes rest = job.device.lease(box.size, 3);
    const Planes given = upload_part(job.device, field, part);
    map_field(job.device, given, to_units.linear, without_alignment * grid.index_to_world(), given);
    resample(job.device, given, grid.world_to_index() * block.index_to_world(), {}, {}, std::nullopt, rest);
    return rest;
  });
}

Planes InitialField::after(Device& device, const Level& level, const Planes& field) const {
  if (!rest) return field;
  Planes total = device.lease_like(field);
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
