#include "solver/results.h"

#include "core/image/background.h"
#include "field/apply.h"
#include "field/folds.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/basic/transfer.h"

namespace voxflow {
namespace {

Volume download_volume(const Problem& problem, const Planes& planes, const Grid& grid) {
  const Buffer& dense = problem.workspace.buffer(Workspace::Dual);
  pack(problem.device, planes, grid, dense);
  return Volume(read_dense(problem.device, dense, grid));
}

Volume warped_image(const Problem& problem, const Pair& pair, const Planes& field, std::optional<float> fill) {
  const Workspace& workspace = problem.workspace;
  const Grid moving = problem.moving.grid();
  const Planes original = workspace.view(Workspace::Data, moving.size, 1, Format::Float);
  problem.device.write(workspace.buffer(Workspace::Dual), std::as_bytes(pair.moving.voxels()));
  unpack(problem.device, workspace.buffer(Workspace::Dual), pair.moving.grid, original);
  const Planes warped = workspace.view(Workspace::Base, field.size(), 1, Format::Float);
  const Affine to_index = moving.world_to_index();
  resample(problem.device, original, to_index * problem.fixed.grid().index_to_world(), field, to_index.linear,
           fill ? *fill : background_of(pair.moving), warped);
  return download_volume(problem, warped, pair.fixed.grid);
}

/// Inverts the solver's own field, without the alignment, so that beyond the fixed grid the alignment goes on.
Field inverse_field(const Problem& problem, const Grid& moving, const Affine& alignment) {
  const Level& finest = problem.levels.back();
  const Grid grid = canonical(moving);
  const Affine back = inverse(alignment);
  const Planes result = problem.workspace.view(Workspace::Spare, grid.size, 3, Format::Float);
  invert(problem.device, problem.workspace.planes(finest, problem.options.window).field, finest.spacing,
         finest.fixed.world_to_index() * back * grid.index_to_world(), result);
  map_field(problem.device, result, finest.fixed.index_to_world().linear, displacement_on(grid, back), result);
  require_finite(problem.device, result);
  pack(problem.device, result, moving, problem.workspace.buffer(Workspace::Dual));
  return read_packed_field(problem, moving);
}

}  // namespace

void require_finite(Device& device, const Planes& field) {
  for (int axis = 0; axis < 3; ++axis) {
    if (reduce(device, field, axis).not_finite > 0) {
      throw DeviceError("the field is not finite: the device failed, or the options are too extreme for its precision");
    }
  }
}

Planes export_field(const Problem& problem, const Grid& fixed, const Affine& alignment) {
  const Level& finest = problem.levels.back();
  const LevelPlanes planes = problem.workspace.planes(finest, problem.options.window);
  map_field(problem.device, planes.field, alignment.linear * finest.units_to_world(),
            displacement_on(finest.fixed, alignment), planes.spare_field);
  pack(problem.device, planes.spare_field, fixed, problem.workspace.buffer(Workspace::Dual));
  return planes.spare_field;
}

Field read_packed_field(const Problem& problem, const Grid& grid) {
  return Field(read_dense(problem.device, problem.workspace.buffer(Workspace::Dual), grid, 3));
}

void add_warped_by_chain(Device& device, const Pair& pair, std::optional<float> fill, Registration& result) {
  result.warped = Volume(apply_chain(device, {result.field}, pair.moving, pair.fixed.grid, {.fill = fill}).image);
}

void derive_results(const Problem& problem, const Pair& pair, const Planes& exported, const Wanted& wanted,
                    Registration& result) {
  require_finite(problem.device, exported);
  const Planes determinants = problem.workspace.view(Workspace::Base, exported.size(), 1, Format::Float);
  const Regularity regularity = measure_regularity(problem.device, exported, problem.fixed.grid(), determinants);
  result.summary.least_jacobian = regularity.least_jacobian;
  result.summary.greatest_jacobian = regularity.greatest_jacobian;
  result.summary.folded_voxels = regularity.folded_voxels;
  if (wanted.jacobian) result.jacobian = download_volume(problem, determinants, pair.fixed.grid);
  // The survey has seen every voxel, but does not tell the masked ones from the missing.
  const bool is_all_usable = !pair.moving.padding && problem.moving.survey().usable_voxels == pair.moving.values();
  if (wanted.warped && (is_all_usable || !has_missing_voxels(pair.moving)))
    result.warped = warped_image(problem, pair, exported, wanted.fill);
  if (wanted.inverse) result.inverse = inverse_field(problem, pair.moving.grid, result.summary.alignment);
}

}  // namespace voxflow
