// A job that the device cannot hold gives what it gives when it can.
#include <gmock/gmock.h>

#include <algorithm>

#include "field/compose.h"
#include "field/jacobian.h"
#include "solver/memory/memory_plan.h"
#include "solver/options/presets.h"
#include "solver/scenes.h"
#include "support/voxels.h"

namespace voxflow::scenes {
namespace {

// Long in the file's second axis, which is not the device's; the moving grid differs in every way.
const Grid long_fixed = centered_grid({29, 210, 26}, {1, 1, 1.2}, Mat3::rotation({0, 0.1, 1.7}));
const Grid long_moving = centered_grid({170, 40, 28}, {1.3, 1.2, 1.4}, Mat3::rotation({3, 0, 0.1}));

Registration solve_within(std::size_t bytes, const Pair& pair, Options options, const Wanted& wanted = {},
                          std::string_view kernels = "rows") {
  const Configuration& chosen = configuration(kernels);
  DeviceOptions limited = chosen.options;
  limited.max_memory = bytes;
  options.precision = chosen.format == Format::Half ? Precision::Half : Precision::Float;
  Device device(limited);
  Registration result = register_pair(device, pair, options, wanted);
  EXPECT_LE(result.summary.peak_device_bytes, bytes);
  return result;
}

/// The whole job's result, and that under two thirds of its memory.
std::pair<Registration, Registration> whole_and_split(const Pair& pair, const Options& options,
                                                      const Wanted& wanted = {}, std::string_view kernels = "rows") {
  const Registration unsplit = solve(pair, options, wanted, {}, kernels);
  const Registration split = solve_within(unsplit.summary.peak_device_bytes * 2 / 3, pair, options, wanted, kernels);
  EXPECT_EQ(unsplit.summary.blocks, 1);
  EXPECT_GT(split.summary.blocks, 1);
  EXPECT_EQ(split.summary.folded_voxels, 0);
  return {unsplit, split};
}

TEST(Blocks, GiveEveryOutputOfTheWholeJob) {
  const auto [unsplit, split] = whole_and_split(tissue_pair(bending, long_fixed, long_moving), {},
                                                {.warped = true, .jacobian = true, .inverse = true});
  EXPECT_EQ(split.field.grid, long_fixed);
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).greatest), 0.01);
  EXPECT_LT(noted("inverse", field_error(*split.inverse, *unsplit.inverse).mean), 0.01);
  EXPECT_THAT(voxels_of(*split.warped), testing::Pointwise(testing::FloatNear(0.01), voxels_of(*unsplit.warped)));
  EXPECT_THAT(voxels_of(*split.jacobian), testing::Pointwise(testing::FloatNear(0.01), voxels_of(*unsplit.jacobian)));
  EXPECT_NEAR(split.summary.least_jacobian, unsplit.summary.least_jacobian, 0.01);
  EXPECT_NEAR(split.summary.similarity_after, unsplit.summary.similarity_after, 0.01);
  EXPECT_NEAR(split.summary.overlap, unsplit.summary.overlap, 1e-3);
}

TEST(Blocks, WorkInTheKernelsOfAGpu) {
  const auto [unsplit, split] = whole_and_split(tissue_pair(bending, long_fixed, long_moving),
                                                {.max_levels = 2, .warps = {{2}}}, {}, "fused_half");
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.01);
}

TEST(Blocks, ShareOneScaleOfIntensities) {
  Pair pair = tissue_pair(bending, long_fixed, long_fixed);
  // Raw intensities would differ between blocks that were scaled each on its own.
  std::fill_n(pair.fixed.writable().begin(), 600, 3.0F);
  std::fill_n(pair.moving.writable().rbegin(), 600, 3.0F);
  Options options = preset("classic");
  options.iterations = {{6}};
  options.allow_folds = false;
  const auto [unsplit, split] = whole_and_split(pair, options);
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.01);
}

TEST(Blocks, TakeMasksChannelsAndAnAlignment) {
  const Affine pose{Mat3::rotation({0, 0, 0.03}), {3, -2, 1}};
  const PointMap truth = [&](const Vec3& x) { return pose(ripple({0.6, 0.6, 0.4}, 60)(x)); };
  Pair pair = tissue_pair(truth, long_fixed, long_moving);
  pair.fixed_mask = painted(centered_grid({80, 30, 20}, {3, 3, 3}),
                            [](const Vec3& x) { return norm(x - Vec3(2, 3, 0)) > 7 ? 1 : 0; });
  const Texture second(7, 4);
  pair.further_channels.push_back(
      {second.sample(long_fixed, truth), second.sample(centered_grid({150, 36, 28}, {1.5, 1.5, 1.5})), 0.5});
  const Registration unsplit = solve(pair, {.align = Align::Rigid});
  // On so small a pair, the trials for a start take more memory than the solve.
  const Registration split = solve_within(solve(pair).summary.peak_device_bytes * 2 / 3, pair, {.align = Align::Rigid});
  EXPECT_GT(split.summary.blocks, 1);
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.05);
  EXPECT_NEAR(split.summary.overlap, unsplit.summary.overlap, 0.01);
}

TEST(Blocks, CompareFeaturesAsTheWholeJobDoes) {
  const auto [unsplit, split] =
      whole_and_split(tissue_pair(bending, long_fixed, long_moving),
                      {.features = 2, .fine_features = true, .max_levels = 2, .warps = {{2}}});
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.01);
}

TEST(Blocks, MeasureAgainstAMovingVolumeWithSmallerVoxels) {
  const auto [unsplit, split] =
      whole_and_split(tissue_pair(bending, centered_grid({20, 20, 200}), centered_grid({40, 40, 330}, {0.5, 0.5, 0.6})),
                      {.warps = {{2}}});
  EXPECT_NEAR(split.summary.similarity_before, unsplit.summary.similarity_before, 0.01);
  EXPECT_NEAR(split.summary.similarity_after, unsplit.summary.similarity_after, 0.01);
}

TEST(Blocks, AreRefusedEarlyIfOnlyACoarseLevelDoesNotFit) {
  DeviceOptions limited = configuration("rows").options;
  limited.max_memory = 24 << 20;
  Device device(limited);
  const Grid cube = centered_grid({126, 126, 126});
  EXPECT_NO_THROW(require_room_for_job(device, {cube, cube}, {.trend_sigma = 0, .precision = Precision::Half}, {}));
  EXPECT_THROW(require_room_for_job(device, {cube, cube}, {.precision = Precision::Half}, {}), DeviceError);
}

TEST(Blocks, ContinueFromAField) {
  const PointMap far = [](const Vec3& x) { return x + Vec3(9 * std::sin(x[0] / 70), 1, 0); };
  const PointMap truth = [&](const Vec3& x) { return far(bending(x)); };
  Pair pair =
      tissue_pair(truth, long_fixed, centered_grid({180, 60, 32}, {1.3, 1.2, 1.4}, Mat3::rotation({3, 0, 0.1})));
  const Options one_level{.max_levels = 1, .warps = {{6}}};
  ASSERT_GT(field_error(solve(pair, one_level).field, truth, 4).mean, 1);
  pair.start = field_of(centered_grid({80, 26, 14}, {3, 3, 3}), far);
  const auto [unsplit, split] = whole_and_split(pair, one_level);
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.01);
  EXPECT_LT(noted("truth", field_error(split.field, truth, 4).mean), 0.2);
  EXPECT_NEAR(split.summary.similarity_after, unsplit.summary.similarity_after, 0.01);
  EXPECT_EQ(split.summary.alignment, unsplit.summary.alignment);
}

TEST(Blocks, ContinueOnEveryLevelFromAFieldThatMovesFar) {
  const Grid thick = centered_grid({240, 24, 12}, {1, 1, 2.5});
  // Farther than a halo, even without its affine part.
  const PointMap far = [](const Vec3& x) { return x + Vec3(40, 35 * std::sin(x[0] / 30), 0); };
  Pair pair =
      tissue_pair([&](const Vec3& x) { return far(bending(x)); }, thick, centered_grid({230, 76, 14}, {1.5, 1.5, 2.5}));
  pair.start = field_of(thick, far);
  for (const std::string_view kernels : {"rows", "fused_half"}) {
    const auto [unsplit, split] = whole_and_split(pair, {.warps = {{2}}}, {}, kernels);
    EXPECT_LT(noted(std::string(kernels), field_error(split.field, unsplit.field).mean), 0.01);
  }
}

TEST(Blocks, ContinueFromAFieldOnATurnedGridThatCoversOnlyAPart) {
  const PointMap earlier = [](const Vec3& x) { return 1.03 * ripple({1.5, -1.5, 1}, 24)(x); };
  Pair pair = tissue_pair([&](const Vec3& x) { return earlier(bending(x)); }, long_fixed, long_moving);
  pair.start = field_of(centered_grid({20, 16, 60}, {2, 2.5, 2}, Mat3::rotation({0.1, 1.5, 0})), earlier);
  const auto [unsplit, split] = whole_and_split(pair, {});
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.01);

  // As the trial of edges measures a field.
  const auto [measured, measured_in_blocks] = whole_and_split(pair, {.warps = {{0}}});
  EXPECT_LT(noted("unchanged", field_error(measured_in_blocks.field, measured.field).greatest), 1e-3);
  EXPECT_NEAR(measured_in_blocks.summary.similarity_after, measured.summary.similarity_after, 0.01);
}

TEST(Blocks, NeedNoMoreMemoryForTheTrialOfEdges) {
  const Grid rod = centered_grid({24, 24, 120});
  Pair pair = tissue_pair(bending, rod, rod);
  pair.fixed_mask = painted(rod, [](const Vec3& x) { return std::abs(x[0]) < 8; });
  const Options brief{.max_levels = 1, .warps = {{1}}};
  const Registration unsplit = solve(pair, brief);
  ASSERT_NE(unsplit.looseness, Looseness::None);
  // The trial measures each result as an initial field, for which these blocks have no room.
  constexpr std::size_t limit = 10 << 19;
  EXPECT_LT(noted("field", field_error(solve_within(limit, pair, brief).field, unsplit.field).mean), 0.01);
  pair.start = unsplit.field;
  EXPECT_THROW(solve_within(limit, pair, brief), DeviceError);
}

TEST(Blocks, MeetTheInitialFieldBeyondTheirHalo) {
  const Grid rod = centered_grid({400, 24, 24});
  const PointMap earlier = ripple({0, 1.5, 1.5}, 50);
  const PointMap truth = [&](const Vec3& x) { return earlier(x + Vec3(40, 0, 0)); };
  const auto scene = [&](const Vec3& x) { return tissue(x) + 3 * std::sin(x[0] / 45); };
  Pair pair{painted(rod, [&](const Vec3& x) { return scene(truth(x)); }), painted(rod, scene)};
  pair.start = field_of(rod, earlier);
  const auto [unsplit, split] =
      whole_and_split(pair, {.residual = Residual::Raw, .coarsest = 1, .warps = {{12, 6, 2, 2}}});
  ASSERT_GT(noted("moved", field_error(unsplit.field, earlier).mean), 24);
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.01);
}

TEST(Blocks, HaveTheirFoldsRepaired) {
  const Pair unrelated{tissue.sample(long_fixed), Texture(6, 9).sample(long_fixed)};
  Options wild{
      .lambda = 50, .step_sigma = 0, .cap = 1, .guards = 0, .allow_folds = true, .max_levels = 1, .warps = {{2}}};
  ASSERT_GT(solve(unrelated, wild).summary.folded_voxels, 1000);
  wild.allow_folds = false;
  EXPECT_GT(whole_and_split(unrelated, wild).second.summary.least_jacobian, 0);
}

TEST(MemoryPlan, CoversMasksChannelsAndAStart) {
  Pair pair = tissue_pair(bending, long_fixed, long_moving);
  pair.fixed_mask = pair.moving_mask =
      painted(centered_grid({70, 60, 50}, {4, 1, 1}), [](const Vec3& x) { return x[0] > -50 ? 1 : 0; });
  pair.further_channels.push_back({tissue.sample(long_moving), tissue.sample(long_moving)});
  pair.start = field_of(long_fixed, bending);
  const Options brief{.warps = {{1}}, .iterations = {{1}}};
  const JobShape shape{
      long_fixed, long_moving, {pair.fixed_mask->grid, pair.fixed_mask->grid}, {long_moving, long_moving}, long_fixed};
  const std::size_t planned =
      plan_memory(shared_device(configuration("rows")), shape, brief, {.inverse = true}).whole_device_bytes;
  const Summary summary = solve_within(planned, pair, brief, {.inverse = true}).summary;
  EXPECT_EQ(summary.blocks, 1);
  EXPECT_GT(summary.peak_device_bytes, 0.8 * planned);
  EXPECT_THAT([&] { solve_within(planned / 20, pair, brief); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("too little device memory")));
}

TEST(MemoryPlan, CountsAJobThatTheDeviceCannotAddress) {
  Device& device = shared_device(configuration("rows"));
  const auto plan = [&](int side) { return plan_memory(device, {{{side, side, side}}, {{side, side, side}}}, {}, {}); };
  EXPECT_TRUE(plan(4096).in_blocks);
  EXPECT_NEAR(1.0 * plan(4096).whole_device_bytes / plan(512).whole_device_bytes, 512, 5);
}

TEST(CoarserField, HasNoFoldThatTheLongerStepsWouldBring) {
  // Turns about z, the more the nearer the axis; it keeps every volume.
  const Field swirl = field_of(centered_grid({61, 61, 5}), [](const Vec3& x) {
    return Mat3::rotation({0, 0, 3 * std::exp(-(x[0] * x[0] + x[1] * x[1]) / 300)}) * x;
  });
  Device& device = shared_device(configuration("rows"));
  const Grid coarse = centered_grid({11, 11, 5}, {6, 6, 1});
  const auto least = [&](const Field& field) { return std::ranges::min(voxels_of(least_jacobian_of(device, field))); };
  ASSERT_GT(least(swirl), 0);
  EXPECT_LT(least(coarsened_field(device, swirl, coarse, true)), 0);
  EXPECT_GT(least(coarsened_field(device, swirl, coarse, false)), 0);
}

}  // namespace
}  // namespace voxflow::scenes
