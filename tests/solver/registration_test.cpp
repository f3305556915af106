#include "solver/registration.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "reference/folds.h"
#include "reference/sampling.h"
#include "solver/memory/memory_plan.h"
#include "solver/options/presets.h"
#include "support/configurations.h"
#include "support/messages.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

const Texture texture;
const Grid plain = centered_grid({41, 38, 35});
const Grid small = centered_grid({24, 21, 18}, {1, 1.1, 1.3});
const Mat3 oblique = Mat3::rotation({0.3, -0.4, 0.5});
const Mat3 flipped = Mat3::from_columns({0, -1, 0}, {0, 0, -1}, {-1, 0, 0});

const Affine translation{.offset = {2.3, -1.6, 1.2}};
const Affine rotation{Mat3::rotation({0.04, -0.05, 0.08})};
const PointMap smooth = ripple({1.5, -1.2, 1}, 60);

Device& rows() { return shared_device(configuration("rows")); }

Pair pair_on(const Grid& fixed, const Grid& moving, const PointMap& truth) {
  return {texture.sample(fixed, truth), texture.sample(moving)};
}

Pair small_pair() { return pair_on(small, small, smooth); }

Options in_float(Options options = {}) {
  options.precision = Precision::Float;
  return options;
}

Registration run(const Pair& pair, const Options& options = {}, const Wanted& wanted = {}) {
  return register_pair(rows(), pair, in_float(options), wanted);
}

reference::Image image_of(const Image& image) {
  return reference::tabulate(image.grid.size, image.channels, [&](const Voxel& voxel, int component) {
    return image.plane(component)[dense_index(image.grid.size, voxel)];
  });
}

std::size_t count_folds(const Field& field) {
  return reference::count_folds(image_of(field), field.grid.index_to_world().linear);
}

/// Keeps the figure for --gtest_output.
double recorded(const std::string& name, double figure) {
  testing::Test::RecordProperty(name, fmt::format("{:.2g}", figure));
  return figure;
}

/// The mean runs over all voxels, even those whose match lies outside the moving volume.
void expect_recovery(const std::string& name, const Pair& pair, const PointMap& truth, const Options& options = {}) {
  SCOPED_TRACE(name);
  const Registration result = run(pair, options);
  EXPECT_LT(recorded(name, field_error(result.field, truth).mean), 0.1);
  EXPECT_EQ(result.field.grid, pair.fixed.grid);
  EXPECT_EQ(count_folds(result.field), 0);
  EXPECT_GT(result.summary.similarity_after, std::max(result.summary.similarity_before, 0.95));
}

void expect_recovery_of_each_motion(const Grid& fixed, const Grid& moving, const Options& options = {}) {
  expect_recovery("translation", pair_on(fixed, moving, translation), translation, options);
  expect_recovery("rotation", pair_on(fixed, moving, rotation), rotation, options);
  expect_recovery("smooth", pair_on(fixed, moving, smooth), smooth, options);
}

TEST(KnownMotion, ComesBackOnAPlainGrid) { expect_recovery_of_each_motion(plain, plain); }

TEST(KnownMotion, ComesBackOnAnObliqueGrid) {
  const Grid grid = centered_grid(plain.size, {1, 1.1, 1.25}, oblique);
  expect_recovery_of_each_motion(grid, grid);
}

TEST(KnownMotion, ComesBackOnAFlippedGrid) {
  const Grid grid = centered_grid(plain.size, {1.2, 1, 1.1}, flipped);
  expect_recovery_of_each_motion(grid, grid);
}

TEST(KnownMotion, ComesBackBetweenDifferentGrids) {
  Grid moving = centered_grid({52, 43, 60}, {1.1, 1.3, 0.9}, Mat3::rotation({-0.2, 0.1, 0}) * flipped);
  moving.origin = moving.origin + Vec3(1.7, -0.6, 2.2);
  expect_recovery_of_each_motion(centered_grid(plain.size, {1, 1, 1}, oblique), moving);
}

// Raw intensities must be equal, and each volume is scaled by its own percentiles; so both saturate at the same values.
TEST(KnownMotion, ComesBackWithTheClassicPreset) {
  for (const auto& [name, truth] :
       {std::pair<std::string, PointMap>{"translation", translation}, {"rotation", rotation}, {"smooth", smooth}}) {
    Pair pair = pair_on(plain, plain, truth);
    for (Volume* volume : {&pair.fixed, &pair.moving}) {
      for (float& value : volume->writable()) value = std::clamp(value, 0.2F, 0.8F);
    }
    expect_recovery(name, pair, truth, preset("classic"));
  }
}

// The error counts in voxels of the finest spacing. The moving volume is the larger, so that every voxel has a match.
TEST(KnownMotion, ComesBackOnThickSlices) {
  const Vec3 spacing{1, 1, 3};
  // Slices this thick would alias the usual texture.
  const Texture coarse(12);
  const Pair pair{coarse.sample(centered_grid({48, 45, 15}, spacing), smooth),
                  coarse.sample(centered_grid({52, 49, 17}, spacing))};
  expect_recovery("smooth", pair, smooth);
}

TEST(KnownMotion, ComesBackInASlabOfEightSlices) {
  const Grid grid = centered_grid({64, 57, 8});
  const PointMap truth = ripple({1.5, -1.2, 0.5}, 60);
  expect_recovery("smooth", pair_on(grid, grid, truth), truth);
}

TEST(KnownMotion, ComesBackInASingleSliceAndStaysInIt) {
  for (int normal = 0; normal < 3; ++normal) {
    Size3 size{75, 64, 69};
    Vec3 spacing{1, 1, 1};
    Vec3 amplitude{1.5, -1.2, 1};
    size[normal] = 1;
    spacing[normal] = normal == 0 ? 0.1 : 5;
    amplitude[normal] = 0;
    const Grid grid = centered_grid(size, spacing);
    const Pair pair = pair_on(grid, grid, ripple(amplitude, 60));
    expect_recovery(fmt::format("normal_{}", normal), pair, ripple(amplitude, 60));
    EXPECT_EQ(components_of(run(pair).field)[normal], std::vector<float>(grid.voxels()));
  }
}

TEST(KnownMotion, ComesBackAroundMissingVoxels) {
  Pair pair = pair_on(plain, plain, smooth);
  pair.moving.padding = -2000;
  for_each_voxel(plain.size, [&](const Voxel& voxel) {
    const std::size_t index = dense_index(plain.size, voxel);
    if (norm(to_point(voxel) - Vec3(12, 14, 20)) < 5) pair.fixed.writable()[index] = NAN;
    if (voxel[0] + voxel[1] < 10) pair.moving.writable()[index] = -2000;
    if (index % 211 == 0) pair.moving.writable()[index] = INFINITY;
  });
  expect_recovery("smooth", pair, smooth);
}

TEST(KnownMotion, ComesBackDespiteOtherBrightnessAndAFewExtremeVoxels) {
  Pair pair = pair_on(plain, plain, smooth);
  for (float& value : pair.moving.writable()) value = 900 * value - 1000;
  for (const int index : {5000, 20000, 41000}) pair.moving.writable()[index] = 1e30F;
  expect_recovery("smooth", pair, smooth);
}

TEST(KnownMotion, ComesBackThroughAnInvertedContrast) {
  Pair pair = pair_on(plain, plain, smooth);
  for (float& value : pair.moving.writable()) value = -value;
  expect_recovery("smooth", pair, smooth, {.residual = Residual::AnyContrast});
}

TEST(Registration, OfIdenticalVolumesIsStill) {
  for (const Preset& candidate : presets()) {
    for (const Grid& grid : {small, centered_grid({19, 23, 10}, {0.7, 0.9, 2.5}, oblique * flipped)}) {
      Options options = candidate.options;
      options.align = Align::None;
      const Field field = run(pair_on(grid, grid, Affine{}), options).field;
      const std::string name = candidate.options.preset + "_" + to_string(grid.size);
      EXPECT_LT(recorded(name, field_error(field, Affine{}).greatest), 0.001) << name;
    }
  }
}

TEST(Registration, OfVolumesOfAFewVoxelsOrOfOneValueIsStill) {
  for (const Grid& grid : {Grid{{1, 1, 1}}, Grid{{2, 2, 2}}, Grid{{1, 30, 1}}}) {
    EXPECT_LT(field_error(run(pair_on(grid, grid, Affine{})).field, Affine{}).greatest, 0.001);
  }
  const Volume even{small, std::vector<float>(small.voxels(), 7)};
  EXPECT_EQ(field_error(run({even, even}).field, Affine{}).greatest, 0);
}

TEST(Registration, LeavesNoFoldEvenBetweenUnrelatedVolumes) {
  const Grid grid = centered_grid(small.size, small.spacing, oblique);
  const Pair pair{texture.sample(grid), Texture(4, 2).sample(grid)};
  Options reckless{.lambda = 50, .step_sigma = 0.5, .cap = 2, .guards = 0, .allow_folds = true};
  const Registration folded = run(pair, reckless);
  EXPECT_GT(folded.summary.folded_voxels, 100);
  EXPECT_EQ(folded.summary.folded_voxels, count_folds(folded.field));

  reckless.allow_folds = false;
  for (const Options& options : {reckless, Options{}}) {
    const Registration result = run(pair, options);
    EXPECT_EQ(count_folds(result.field), 0);
    EXPECT_EQ(result.summary.folded_voxels, 0);
  }
}

TEST(Registration, RepeatsBitForBitAndAgreesAcrossSchedules) {
  const Pair pair = small_pair();
  const Field usual = run(pair).field;
  for (const Configuration& configuration : configurations()) {
    if (configuration.stencils_only) continue;
    SCOPED_TRACE(configuration.name);
    const bool is_half = configuration.format == Format::Half;
    const Options options{.precision = is_half ? Precision::Half : Precision::Float};
    const Registration result = register_pair(shared_device(configuration), pair, options);
    EXPECT_EQ(result.summary.half_storage, is_half);
    // Trust ends abruptly at the border, so coarser rounding can move a few voxels there much further than the rest.
    const FieldError error = field_error(result.field, usual);
    EXPECT_LT(recorded(configuration.name, error.greatest), is_half ? 0.1 : 1e-3);
    EXPECT_LT(error.mean, 0.005);
    EXPECT_TRUE(components_of(register_pair(shared_device(configuration), pair, options).field) ==
                components_of(result.field));
  }
}

TEST(Registration, DoesNotDependOnTheStoredAxisOrder) {
  const Grid sagittal = centered_grid({21, 18, 24}, {1.1, 1.3, 1}, flipped);
  const Field usual = run(small_pair()).field;
  EXPECT_LT(recorded("fixed", field_error(run(pair_on(sagittal, small, smooth)).field, usual).greatest), 1e-4);
  EXPECT_LT(recorded("moving", field_error(run(pair_on(small, sagittal, smooth)).field, usual).greatest), 1e-4);
}

TEST(Registration, ScalesWithTheSpacing) {
  const Field usual = run(small_pair()).field;
  for (const double scale : {0.01, 100.0}) {
    Pair pair = small_pair();
    pair.fixed.grid = pair.moving.grid = centered_grid(small.size, scale * small.spacing);
    Field field = run(pair).field;
    field.grid = small;
    for (int axis = 0; axis < 3; ++axis) {
      for (float& value : field.writable(axis)) value /= static_cast<float>(scale);
    }
    EXPECT_LT(recorded(fmt::format("times_{}", scale), field_error(field, usual).greatest), 1e-4) << scale;
  }
}

TEST(Registration, GivesTheWarpedImageAndTheJacobianOfItsField) {
  const Grid fixed = centered_grid(small.size, small.spacing, oblique * flipped);
  const Pair pair = pair_on(fixed, centered_grid({25, 27, 23}, {1, 1, 1}, flipped), smooth);
  const Registration result = run(pair, {}, {.warped = true, .jacobian = true, .fill = -5});
  const reference::Image field = image_of(result.field);
  const Affine to_moving = pair.moving.grid.world_to_index();
  const auto expect_volume = [&](const std::optional<Volume>& found, const reference::Image& expected) {
    ASSERT_TRUE(found && found->grid == fixed);
    EXPECT_TRUE(std::ranges::equal(voxels_of(*found), expected.values,
                                   [](double a, double b) { return std::abs(a - b) < 1e-5; }));
  };
  expect_volume(result.warped, reference::resample(image_of(pair.moving), to_moving * fixed.index_to_world(), field,
                                                   to_moving.linear, -5));
  expect_volume(result.jacobian, reference::central_jacobian(field, fixed.index_to_world().linear));
}

TEST(Registration, LogsAFallingEnergyWithoutChangingTheField) {
  const Pair pair = small_pair();
  for (const char* name : {"motion", "classic"}) {
    SCOPED_TRACE(name);
    const Registration logged = run(pair, preset(name), {.energies = true});
    const Registration quiet = run(pair, preset(name));
    EXPECT_TRUE(components_of(logged.field) == components_of(quiet.field));
    EXPECT_TRUE(quiet.summary.energies.empty());
    ASSERT_FALSE(logged.summary.energies.empty());
    double at_start = 0;
    for (const WarpEnergy& energy : logged.summary.energies) {
      if (energy.warp == 0) {
        at_start = energy.data + energy.smoothness;
      } else {
        EXPECT_LT(energy.data + energy.smoothness, at_start) << "level " << energy.level << ", warp " << energy.warp;
      }
    }
  }
}

TEST(Registration, TakesWarpsAndIterationsForEachLevel) {
  Device device({.schedule = Schedule::Rows, .profile = true});
  std::vector<double> progress;
  const Options options{.coarsest = 2, .max_levels = 4, .warps = {{2, 0, 1}}, .iterations = {{3, 7}}};
  const Summary summary = register_pair(device, small_pair(), in_float(options), {.energies = true},
                                        {.progress = [&](double done) { progress.push_back(done); }})
                              .summary;
  std::string steps;
  for (const WarpEnergy& energy : summary.energies) steps += fmt::format("{}.{} ", energy.level, energy.warp);
  EXPECT_EQ(steps, "3.0 3.1 3.2 2.0 2.1 2.2 1.0 0.0 0.1 ");
  std::size_t iterations = 0;
  for (const KernelTime& kernel : device.take_profile()) iterations += kernel.name == "flow" ? kernel.calls : 0;
  EXPECT_EQ(iterations, 2 * 3 + 2 * 3 + 7);
  ASSERT_EQ(progress.size(), 5);
  EXPECT_TRUE(std::is_sorted(progress.begin(), progress.end()));
  EXPECT_DOUBLE_EQ(progress.back(), 1);
}

TEST(Registration, RefusesAVolumeWithoutValuesAndVolumesThatLieApart) {
  Pair pair = small_pair();
  pair.moving.grid.origin[2] += 500;
  EXPECT_PRED2(mentions, message_of<NoOverlap>([&] { run(pair); }), "do not overlap");
  pair = small_pair();
  std::ranges::fill(pair.moving.writable(), NAN);
  EXPECT_EQ(message_of<UnusableVolume>([&] { run(pair); }), "no voxel has a finite value");
}

std::size_t planned_bytes(const Pair& pair, const Wanted& wanted = {}) {
  return plan_resident_job(rows(), pair, in_float(), wanted).value().need.bytes;
}

TEST(Memory, ThePlanIsThePeak) {
  const Wanted everything{.warped = true, .jacobian = true, .energies = true};
  // The second moving volume is so large that it sets the size of the buffers that it passes through.
  for (const Pair& pair : {small_pair(), pair_on(centered_grid({12, 11, 10}), plain, smooth)}) {
    // The device keeps its small tables from one job to the next, and they are not in the plan.
    run(pair, {}, everything);
    const std::size_t kept = rows().info().memory_bytes - rows().free_bytes();
    EXPECT_EQ(run(pair, {}, everything).summary.peak_device_bytes, kept + planned_bytes(pair, everything));
    EXPECT_EQ(rows().info().memory_bytes - rows().free_bytes(), kept);
  }
}

TEST(Memory, ALimitBelowThePlanFailsBeforeAnyWork) {
  const Pair pair = small_pair();
  Device device({.schedule = Schedule::Rows, .max_memory = planned_bytes(pair) - 1});
  EXPECT_PRED2(mentions, message_of<DeviceError>([&] { register_pair(device, pair, in_float()); }),
               "too little device memory");
  EXPECT_EQ(device.take_peak_bytes(), 0);
  EXPECT_TRUE(device.kernels().empty());
}

}  // namespace
}  // namespace voxflow
