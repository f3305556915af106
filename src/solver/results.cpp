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
  return {grid, read_dense(problem.device, dense, grid)};
}

Volume warped_image(const Problem& problem, const Pair& pair, const Planes& field, std::optional<float> fill) {
  const Workspace& workspace = problem.workspace;
  const Grid moving = problem.moving.grid();
  const Planes original = workspace.view(Workspace::Data, moving.size, 1, Format::Float);
  problem.device.write(workspace.buffer(Workspace::Dual), std::as_bytes(std::span(pair.moving.voxels)));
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
  Field field{grid, {}};
  for (int axis = 0; axis < 3; ++axis)
    field.components[axis] = read_dense(problem.device, problem.workspace.buffer(Workspace::Dual), grid, axis);
  return field;
}

void add_warped_by_chain(Device& device, const Pair& pair, std::optional<float> fill, Registration& result) {
  // The voxels and the field are shared, not copied: the host may have no room for a second copy.
  Image moving{{pair.moving.grid}, {std::shared_ptr<void>(), pixels_of(pair.moving.voxels).data}};
  moving.padding = pair.moving.padding;
  Chain chain;
  chain.emplace_back(std::move(result.field));
  result.warped = volume_of(apply_chain(device, chain, moving, pair.fixed.grid, {.fill = fill}).image);
  result.field = std::get<Field>(std::move(chain[0]));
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
  if (wanted.warped && !has_missing_voxels(pair.moving))
    result.warped = warped_image(problem, pair, exported, wanted.fill);
  if (wanted.inverse) result.inverse = inverse_field(problem, pair.moving.grid, result.summary.alignment);
}

}  // namespace voxflow
