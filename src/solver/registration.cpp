#include "solver/registration.h"

#include <fmt/core.h>

#include <cmath>

#include "core/overlap.h"
#include "core/stopwatch.h"
#include "field/folds.h"
#include "ops/arithmetic.h"
#include "ops/reduce.h"
#include "ops/transfer.h"
#include "solver/alignment.h"
#include "solver/deformable.h"

namespace voxflow {
namespace {

void require_overlap(const Pair& pair, const Affine& alignment) {
  if (overlap(pair.fixed.grid, pair.moving.grid, alignment)) return;
  throw NoOverlap(fmt::format("the volumes do not overlap: the fixed one spans {}, and the moving one {}; use --align",
                              describe_extent(pair.fixed.grid), describe_extent(pair.moving.grid)));
}

/// The whole displacement in LPS millimetres, in the slot `Spare`; and in the fixed file's order, in the slot `Dual`.
Planes export_field(const Problem& problem, const Grid& fixed, const Affine& alignment) {
  const Level& finest = problem.levels.back();
  const LevelPlanes planes = problem.workspace.planes(finest, problem.options.window);
  const Affine affine_displacement{alignment.linear - Mat3{}, alignment.offset};
  map_field(problem.device, planes.field, alignment.linear * finest.units_to_world(),
            affine_displacement * finest.fixed.index_to_world(), planes.spare_field);
  pack(problem.device, planes.spare_field, fixed, problem.workspace.buffer(Workspace::Dual));
  return planes.spare_field;
}

Volume download_volume(const Problem& problem, const Planes& planes, const Grid& grid) {
  const Buffer& dense = problem.workspace.buffer(Workspace::Dual);
  pack(problem.device, planes, grid, dense);
  return {grid, read_dense(problem.device, dense, grid)};
}

Volume warped_image(const Problem& problem, const Pair& pair, const Planes& field, std::optional<float> fill) {
  const Workspace& workspace = problem.workspace;
  const Grid moving = canonical(pair.moving.grid);
  const Planes original = workspace.view(Workspace::Data, moving.size, 1, Format::Float);
  problem.device.write(workspace.buffer(Workspace::Dual), std::as_bytes(std::span(pair.moving.voxels)));
  unpack(problem.device, workspace.buffer(Workspace::Dual), pair.moving.grid, original);
  const Planes warped = workspace.view(Workspace::Base, field.size(), 1, Format::Float);
  const Affine to_index = moving.world_to_index();
  resample(problem.device, original, to_index * canonical(pair.fixed.grid).index_to_world(), field, to_index.linear,
           fill ? *fill : reduce(problem.device, original).least, warped);
  return download_volume(problem, warped, pair.fixed.grid);
}

/// Fills in the similarity with the field and without it, which destroys the field on the device.
void measure_similarity(const Problem& problem, Summary& summary) {
  constexpr double noise = 0.01;
  Device& device = problem.device;
  const Level& finest = problem.levels.back();
  const LevelPlanes planes = problem.workspace.planes(finest, Workspace::similarity_window);
  const MaskedImage fixed = problem.fixed.at(finest.fixed.size);
  const MaskedImage moving = problem.moving.at(finest.moving.size);
  const auto similarity = [&](const Affine& alignment) {
    warp(device, planes.field, finest.spacing, finest.to_moving(alignment), moving, fixed.mask, planes.warped);
    local_moments(device, fixed.image, planes.warped, planes.windows, planes.moments, planes.moment_scratch);
    const Similarity found = local_similarity(device, planes.moments, noise, planes.moment_scratch);
    return problem.options.residual == Residual::AnyContrast ? found.any_contrast : found.correlation;
  };
  summary.similarity_after = similarity(summary.alignment);
  summary.overlap = reduce(device, planes.warped, 1).sum / static_cast<double>(finest.fixed.voxels());
  if (summary.overlap == 0)
    throw NoOverlap("no usable voxel of the fixed volume meets one of the moving volume; use --align");
  device.zero(planes.field.buffer, planes.field.bytes());
  summary.similarity_before = similarity({});
}

void measure(const Problem& problem, const Pair& pair, const Planes& field, const Wanted& wanted,
             Registration& result) {
  for (int axis = 0; axis < 3; ++axis) {
    if (reduce(problem.device, field, axis).not_finite > 0) {
      throw DeviceError("the field is not finite: the device failed, or the options are too extreme for its precision");
    }
  }
  const Planes determinants = problem.workspace.view(Workspace::Base, field.size(), 1, Format::Float);
  const Regularity regularity = measure_regularity(problem.device, field, problem.levels.back().fixed, determinants);
  result.summary.least_jacobian = regularity.least_jacobian;
  result.summary.greatest_jacobian = regularity.greatest_jacobian;
  result.summary.folded_voxels = regularity.folded_voxels;
  if (wanted.jacobian) result.jacobian = download_volume(problem, determinants, pair.fixed.grid);
  if (wanted.warped) result.warped = warped_image(problem, pair, field, wanted.fill);
  measure_similarity(problem, result.summary);
}

}  // namespace

Format storage_for(Precision precision, const DeviceInfo& device) {
  return precision == Precision::Half || (precision == Precision::Auto && device.is_gpu) ? Format::Half : Format::Float;
}

Registration register_pair(Device& device, const Pair& pair, const Options& options, const Wanted& wanted,
                           const Observer& observer) {
  Registration result{{pair.fixed.grid, {}}};
  Summary& summary = result.summary;
  Stopwatch watch;
  const auto lap = [&] {
    device.finish();
    return watch.lap();
  };

  const Grid fixed_grid = canonical(pair.fixed.grid);
  const Grid moving_grid = canonical(pair.moving.grid);
  const std::vector<Level> levels = plan_levels(fixed_grid, moving_grid, options);
  Workspace workspace(fixed_grid, moving_grid, levels, options, storage_for(options.precision, device.info()),
                      device.tuning());
  device.take_peak_bytes();
  workspace.allocate(device);
  ImagePyramid fixed(device, workspace, Role::Fixed, pair.fixed);
  ImagePyramid moving(device, workspace, Role::Moving, pair.moving);
  const Problem problem{device, options, levels, workspace, fixed, moving, observer};
  summary.seconds.transfer = lap();

  fixed.prepare(options.clip_percent);
  moving.prepare(options.clip_percent);
  summary.seconds.solve = lap();

  summary.alignment = find_alignment(problem);
  require_overlap(pair, summary.alignment);
  summary.seconds.affine = lap();

  solve_deformation(problem, summary.alignment, wanted.energies ? &summary.energies : nullptr);
  const Planes field = export_field(problem, pair.fixed.grid, summary.alignment);
  summary.seconds.solve += lap();

  for (int axis = 0; axis < 3; ++axis) {
    result.field.components[axis] = read_dense(device, workspace.buffer(Workspace::Dual), pair.fixed.grid, axis);
  }
  summary.seconds.transfer += lap();

  measure(problem, pair, field, wanted, result);
  summary.seconds.measure = lap();

  for (const Level& level : levels) summary.levels.push_back(level.fixed.size);
  summary.half_storage = workspace.format() == Format::Half;
  summary.peak_device_bytes = device.take_peak_bytes();
  return result;
}

void warm_up(Device& device, const Options& options, const Wanted& wanted) {
  Volume ramp{{.size = {6, 6, 6}}, {}};
  for (std::size_t voxel = 0; voxel < ramp.grid.voxels(); ++voxel) ramp.voxels.push_back(static_cast<float>(voxel));
  Options brief = options;
  brief.ratio = 1.5;
  brief.coarsest = 3;
  brief.warps = {{1}};
  brief.iterations = {{1}};
  register_pair(device, {ramp, ramp}, brief, wanted);
  device.take_profile();
}

}  // namespace voxflow
