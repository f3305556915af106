#include "solver/start/trial.h"

#include <algorithm>
#include <cmath>

#include "ops/basic/arithmetic.h"
#include "ops/image/intensity.h"
#include "ops/image/pyramid.h"
#include "solver/deform/deformable.h"
#include "solver/pyramid/rescale.h"
#include "solver/terms/feature_term.h"

namespace voxflow {
namespace {

constexpr double thumbnail_voxels_across = 64;
/// How much more of the target a solve can draw in on each side, as a share of the region's extent.
constexpr double thumbnail_margin = 0.1;
/// In voxels; a reduced image has its blank's edge spread over about as many.
constexpr double blank_rim = 3;

/// In voxels; so narrow that a window holds one edge, whose sign then shows.
constexpr double sign_window = 2;

/// Long steps reach far in few warps.
Options trial_options(const Options& given) {
  return {.features = 6,
          .features_per_octave = 1.5,
          .dilation = 1,
          .patch = 0.8,
          .feature_eps = 0.02,
          .huber_features = 0.3,
          .huber_tv = 0.2,
          .tau = 1.2,
          .keep = 0,
          .step_sigma = 1.5,
          .cap = 0.75,
          .ratio = 1.6,
          .coarsest = 12,
          .warps = {{5}},
          .iterations = {{8}},
          .precision = given.precision};
}

/// Over the region, along its grid's axes.
Grid thumbnail_grid(const Region& region) {
  Grid grid = region.grid;
  for (int axis = 0; axis < 3; ++axis)
    grid.size[axis] = static_cast<int>(std::lround(region.extent[axis] / grid.spacing[axis])) + 1;
  grid.origin = grid.origin + region.center() - grid.center();
  return coarsened(grid, mean_extent(grid) / thumbnail_voxels_across);
}

Grid with_margin(Grid grid) {
  Vec3 first;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] == 1) continue;
    const int margin = static_cast<int>(std::ceil(thumbnail_margin * grid.size[axis]));
    first[axis] = -margin;
    grid.size[axis] += 2 * margin;
  }
  grid.origin = grid.index_to_world()(first);
  return grid;
}

StoredPlanes stored(const SolverJob& job, const Planes& planes) {
  if (!planes) return {};
  StoredPlanes result(job, planes.size(), planes.components, planes.format);
  result.store(planes, {}, {});
  return result;
}

Field field_in_world(Device& device, const StoredPlanes& field, const Level& level) {
  const Planes in_world = device.lease(field.size(), 3);
  map_field(device, field.load({}), level.units_to_world(), {0 * Mat3{}}, in_world);
  return downloaded<Field>(device, in_world, level.fixed);
}

}  // namespace

TrialSolver::TrialSolver(const SolverJob& job, TrialVolume source, TrialVolume target)
    : options_(trial_options(job.options)),
      job_{job.device, options_, job.format, true},
      source_{std::move(source)},
      target_{std::move(target)} {
  const Grid grid = thumbnail_grid(source_.volume.aligned.region);
  levels_ = plan_levels(grid, with_margin(grid), options_);
}

StoredImage TrialSolver::thumbnail(Side& side, const Grid& grid, const Affine& pose, Blanks blanks) {
  Device& device = job_.device;
  const auto& [aligned, blank] = side.volume;
  const double spacing = grid.finest_spacing() * rounded_scale(pose);
  const Grid own = coarsened(aligned.region.grid, spacing);
  const auto reduced_to_own = [&](const Planes& planes) {
    return stored(job_, !planes || planes.size() == own.size ? planes : reduce_resolution(device, planes, own.size));
  };
  StoredImage& shown = side.reductions[{spacing, Blanks::Shown}];
  if (!shown.image) shown = {reduced_to_own(aligned.voxels.image), reduced_to_own(aligned.voxels.mask)};
  StoredImage& reduction = blank ? side.reductions[{spacing, blanks}] : shown;
  if (!reduction.image) reduction = without_blank(job_, shown, own, *blank, blank_rim);

  const MaskedImage voxels = reduction.load({});
  const Affine to_own = own.world_to_index() * pose * grid.index_to_world();
  const Planes values = device.lease(grid.size, 1);
  const MaskedImage result{device.lease(grid.size, 1, job_.format), device.lease(grid.size, 1, job_.format)};
  resample(device, voxels.image, to_own, {}, {}, std::nullopt, values);
  normalise(device, values, 0, 1, result.image);
  if (voxels.mask) {
    resample(device, voxels.mask, to_own, {}, {}, 0.F, values);
    combine(device, 1, values, 0, values, result.mask);
  } else {
    // All that lies inside is above −1, and so becomes 1.
    resample(device, voxels.image, to_own, {}, {}, -2.F, values);
    normalise(device, values, -2, -1, result.mask);
  }
  return {stored(job_, result.image), stored(job_, result.mask)};
}

const TrialSolver::Thumbnail& TrialSolver::source_thumbnail(Blanks blanks) {
  Thumbnail& own = source_thumbnails_[source_.volume.blank ? blanks : Blanks::Shown];
  if (own.image.image) return own;
  own.image = thumbnail(source_, level().fixed, {}, blanks);
  own.features = features_of(job_, own.image, level().fixed, level());
  return own;
}

StoredPlanes TrialSolver::solve(const Comparison& features, std::span<const Level> levels, Depth depth) const {
  const Level& finest = levels.back();
  if (depth == Depth::None) return StoredPlanes::zero_field(job_, finest.fixed.size);
  if (levels.size() == 1) return solve_levels(job_, {&features, 1}, levels, {}).field;
  levels = levels.first(depth == Depth::Coarsest ? 1 : levels.size() - 1);
  return raised_field(job_, solve_levels(job_, {&features, 1}, levels, {}).field, levels.back(), finest);
}

Trial TrialSolver::run(const Affine& pose, Blanks blanks, Depth depth) {
  if (!has_blanks()) blanks = Blanks::Shown;
  const Thumbnail& source = source_thumbnail(blanks);
  const StoredImage target = thumbnail(target_, level().moving, pose, blanks);
  const Comparison features{feature_term(options_), source.features,
                            features_of(job_, target, level().moving, level())};
  return {pose, blanks, {{}, source.image, target}, features, solve(features, levels_, depth)};
}

Planes TrialSolver::warped(const Comparison& comparison, const StoredPlanes& field, MaskContext context) const {
  return warp(job_.device, field.load({}), level().spacing, level().to_moving({}), comparison.moving.load({}),
              comparison.fixed.mask.load({}), context);
}

FeatureAgreement TrialSolver::agreement(const Trial& trial, Blanks blanks) {
  const Comparison features =
      blanks == trial.blanks || !has_blanks() ? trial.features : run(trial.pose, blanks, Depth::None).features;
  return compare_features(job_.device, features.fixed.load({}), warped(features, trial.field, MaskContext::Kept));
}

Similarity TrialSolver::similarity(const Trial& trial) const {
  constexpr double noise = 0.01;
  const Planes moments = local_moments(job_.device, trial.images.fixed.image.load({}),
                                       warped(trial.images, trial.field, MaskContext::Dropped),
                                       {level().fixed.size, level().in_voxels(sign_window)});
  return local_similarity(job_.device, moments, noise);
}

TrialField TrialSolver::field_of(const Trial& trial) {
  Device& device = job_.device;
  if (!trusted_points_) {
    const Planes trust = source_thumbnail(Blanks::Hidden).image.mask.load({});
    trusted_points_ = TrialField::trusted_points(downloaded<Volume>(device, trust, level().fixed));
  }
  return {field_in_world(device, trial.field, level()), *trusted_points_};
}

TrialField TrialSolver::reversed(const Trial& trial) const {
  Options options = options_;
  options.max_levels = static_cast<int>(levels_.size());
  const std::vector<Level> levels = plan_levels(level().moving, level().fixed, options);
  const Comparison& features = trial.features;
  return {field_in_world(job_.device, solve({features.term, features.moving, features.fixed}, levels, Depth::Full),
                         levels.back()),
          {}};
}

}  // namespace voxflow
