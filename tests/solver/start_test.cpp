// Registrations that continue from an earlier transform or field.
#include "solver/scenes.h"
#include "support/messages.h"

namespace voxflow::scenes {
namespace {

const Affine far_pose{Mat3::rotation({0.5, -0.4, 0.7}) * Mat3::diagonal({1.15, 0.9, 1}), {40, -25, 30}};
const Grid tilted_box = centered_grid({34, 31, 24}, {1, 1.1, 1.4}, Mat3::rotation({2.8, 0.3, -0.2}));
const Grid coarse_box = centered_grid({24, 23, 25}, {2.5, 2.6, 2.4}, Mat3::rotation({0.1, 1.5, 0}));

PointMap posed(const PointMap& deformation) {
  return [=](const Vec3& point) { return far_pose(deformation(point)); };
}

Pair far_pair(const PointMap& truth) {
  Grid moving = centered_grid({50, 50, 50}, {1.2, 1.2, 1.2});
  moving.origin = moving.origin + far_pose.offset;
  return tissue_pair(truth, tilted_box, moving);
}

TEST(Start, FromATransformIsContinued) {
  Pair pair = far_pair(posed(bending));
  pair.start = far_pose;
  const Registration result = solve(pair);
  EXPECT_EQ(result.summary.alignment, far_pose);
  EXPECT_LT(noted("error", field_error(result.field, posed(bending)).mean), 0.1);
  EXPECT_LT(field_error(solve(pair, {.warps = {{0}}}).field, far_pose).greatest, 1e-4);
}

TEST(Start, FromAFieldIsReproducedWithoutWarps) {
  Pair pair = far_pair(far_pose);
  for (const Grid& grid : {tilted_box, coarse_box}) {
    const Field earlier = field_of(grid, posed(ripple({2, -2, 1.5}, 30)));
    pair.start = earlier;
    EXPECT_LT(noted("error", field_error(solve(pair, {.warps = {{0}}}).field, map_of(earlier)).greatest), 1e-3);
  }
}

TEST(Start, FromAFieldIsContinuedAndKeepsItsDetail) {
  const PointMap earlier = posed(ripple({1.5, -1.5, 1.2}, 24));
  const PointMap truth = [&](const Vec3& point) { return earlier(bending(point)); };
  Pair pair = far_pair(truth);
  pair.start = far_pose;
  const double without_field = noted("without_field", field_error(solve(pair).field, truth).mean);
  for (const Grid& grid : {tilted_box, coarse_box}) {
    pair.start = field_of(grid, earlier);
    const double error = field_error(solve(pair).field, truth).mean;
    EXPECT_LT(noted(grid == tilted_box ? "same_grid" : "coarser_grid", error), std::min(0.15, without_field));
  }
}

TEST(Start, FromAnAffineFieldReportsThatAlignment) {
  Pair pair = far_pair(far_pose);
  pair.start = field_of(coarse_box, far_pose);
  const Affine found = solve(pair, {.warps = {{0}}}).summary.alignment;
  EXPECT_LT(field_error(field_of(box, found), far_pose).greatest, 1e-4);
}

TEST(Start, ThatFlattensOrLiesElsewhereIsRefused) {
  Pair pair = tissue_pair(bending);
  const auto attempt = [&] { solve(pair); };
  pair.start = Affine{Mat3::diagonal({0, 1, 1})};
  EXPECT_PRED2(mentions, message_of<UnusableStart>(attempt), "flattens");
  pair.start = field_of(box, bending);
  EXPECT_PRED2(mentions, message_of<UnusableStart>([&] { solve(pair, {.align = Align::Rigid}); }), "only a matrix");
  pair.start = field_of({.size = {4, 4, 4}, .origin = {100, 0, 0}}, Affine{});
  EXPECT_PRED2(mentions, message_of<UnusableStart>(attempt), "does not overlap");
  pair.start = Affine{.offset = {100, 0, 0}};
  EXPECT_PRED2(mentions, message_of<NoOverlap>(attempt), "from the given start");
}

// The features share the workspace's buffers, whose sizes differ with the kernels and the storage.
TEST(Start, CombinesWithEveryOtherFeatureInEachKindOfStorage) {
  const PointMap earlier = posed(ripple({1, -1, 1}, 30));
  const PointMap truth = [&](const Vec3& point) { return earlier(point + Vec3(0.8, -0.6, 0.5)); };
  const Grid fixed = centered_grid({22, 19, 17});
  Pair pair = far_pair(truth);
  pair.fixed = tissue.sample(fixed, truth);
  pair.fixed_mask = painted(coarse_box, [](const Vec3& point) { return norm(point) > 3; });
  pair.moving_mask = painted(pair.moving.grid, [](const Vec3& point) { return point[0] < 50; });
  pair.start = field_of(coarse_box, earlier);
  const Texture other(7, 2);
  const Channel second{other.sample(fixed, truth), other.sample(pair.moving.grid), 2};
  for (const std::vector<Channel>& further : {std::vector<Channel>{}, {second}}) {
    pair.further_channels = further;
    const auto solve_with = [&](std::string_view kernels) {
      return solve(pair, {.search = 0.1}, {.warped = true, .jacobian = true, .inverse = true}, {}, kernels);
    };
    const Registration expected = solve_with("rows");
    EXPECT_LT(noted("error", field_error(expected.field, truth).mean), 0.15);
    const Registration found = solve_with("fused_half");
    EXPECT_LT(noted("difference", field_error(found.field, expected.field).greatest), 0.02);
    ASSERT_TRUE(found.inverse && expected.inverse);
    EXPECT_LT(field_error(*found.inverse, *expected.inverse).mean, 0.02);
  }
}

}  // namespace
}  // namespace voxflow::scenes
