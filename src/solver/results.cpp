#include "solver/results.h"

#include <algorithm>
#include <utility>

#include "core/image/background.h"
#include "field/apply.h"
#include "field/folds.h"
#include "field/invert.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"

namespace voxflow {
namespace {

void require_finite(Device& device, const Planes& field) {
  for (int axis = 0; axis < 3; ++axis) {
    if (reduce(device, field, axis).not_finite > 0) {
      throw DeviceError("the field is not finite: the device failed, or the options are too extreme for its precision");
    }
  }
}

Volume warped_image(Device& device, const Pair& pair, const Planes& displacement, std::optional<float> fill) {
  if (!fill && !device.is_rehearsing()) fill = background_of(pair.moving);
  const Planes warped = device.lease(displacement.size(), 1);
  const Affine to_index = canonical(pair.moving.grid).world_to_index();
  resample(device, upload_part(device, pair.moving, whole(pair.moving.grid.size)),
           to_index * canonical(pair.fixed.grid).index_to_world(), displacement, to_index.linear, fill, warped);
  return downloaded<Volume>(device, warped, pair.fixed.grid);
}

/// Inverts the solver's own field, without the alignment, so that beyond the fixed grid the alignment goes on.
Field inverse_field(Device& device, const Planes& field, const Level& finest, const Affine& alignment,
                    const Grid& moving) {
  const Grid grid = canonical(moving);
  const Affine back = inverse(alignment);
  const Planes result = device.lease(grid.size, 3);
  invert(device, field, finest.spacing, finest.fixed.world_to_index() * back * grid.index_to_world(), result);
  map_field(device, result, finest.fixed.index_to_world().linear, displacement_on(grid, back), result);
  require_finite(device, result);
  return downloaded<Field>(device, result, moving);
}

}  // namespace

void export_results(const SolverJob& job, const Pair& pair, const Level& finest, const StoredPlanes& field,
                    const Wanted& wanted, StageClock& clock, Registration& result) {
  Device& device = job.device;
  Summary& summary = result.summary;
  const Grid& file = pair.fixed.grid;
  result.field = blank_image<Field>(device, file, 3);
  if (wanted.jacobian) result.jacobian = blank_image<Volume>(device, file, 1);
  summary.voxels = file.voxels();
  summary.least_jacobian = INFINITY;
  summary.greatest_jacobian = -INFINITY;
  job.for_each_block(field.size(), [&](const Box& core) {
    const Box padded = grown(core, {1, 1, 1}, field.size());
    const Grid block = cropped(finest.fixed, padded);
    const Box padded_in_file = job.covering(file, block, 0);
    const Box core_in_file = job.covering(file, cropped(finest.fixed, core), 0);
    Planes displacement = device.lease(padded.size, 3);
    map_field(device, field.load(padded), summary.alignment.linear * finest.units_to_world(),
              displacement_on(block, summary.alignment), displacement);
    Buffer dense = pack_part(device, displacement, result.field, padded_in_file);
    clock.lap(&Seconds::solve);
    read_part(device, std::exchange(dense, {}), padded_in_file, core_in_file, result.field);
    clock.lap(&Seconds::transfer);

    require_finite(device, displacement);
    const auto unmirrored = [&] {
      if (determinant(summary.alignment.linear) > 0) return displacement;
      // A mirror is no fold, and changes no volume.
      const Affine upright = Affine{Mat3::diagonal({-1, 1, 1})} * summary.alignment;
      Planes planes = device.lease_like(displacement);
      map_field(device, field.load(padded), upright.linear * finest.units_to_world(), displacement_on(block, upright),
                planes);
      return planes;
    };
    const Planes determinants = device.lease(padded.size, 1);
    const Regularity own = measure_regularity(device, unmirrored(), block, relative_to(padded, core), determinants);
    summary.least_jacobian = std::min<double>(summary.least_jacobian, own.least_jacobian);
    summary.greatest_jacobian = std::max<double>(summary.greatest_jacobian, own.greatest_jacobian);
    summary.folded_voxels += own.folded_voxels;
    if (wanted.jacobian) {
      read_part(device, pack_part(device, determinants, *result.jacobian, padded_in_file), padded_in_file, core_in_file,
                *result.jacobian);
    }
    if (job.is_resident && wanted.warped) result.warped = warped_image(device, pair, displacement, wanted.fill);
    clock.seconds.measure += clock.watch.lap();
  });
  if (job.is_resident && wanted.inverse)
    result.inverse =
        inverse_field(device, field.load(whole(field.size())), finest, summary.alignment, pair.moving.grid);
}

void complete_results(Device& device, const Pair& pair, const Wanted& wanted, Registration& result) {
  if (wanted.inverse && !result.inverse)
    result.inverse = invert_field(device, result.field, pair.moving.grid, result.summary.alignment).field;
  if (wanted.warped && !result.warped)
    result.warped =
        Volume(apply_chain(device, {result.field}, pair.moving, pair.fixed.grid, {.fill = wanted.fill}).image);
}

}  // namespace voxflow
