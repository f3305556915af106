#include "solver/scenes.h"

namespace voxflow::scenes {
namespace {

bool lies_in(const Grid& grid, const Vec3& point) {
  const Vec3 index = grid.world_to_index()(point);
  for (int axis = 0; axis < 3; ++axis) {
    if (index[axis] < 0 || index[axis] > grid.size[axis] - 1) return false;
  }
  return true;
}

TEST(Inverse, AndThenTheForwardFieldBringEachMovingVoxelBack) {
  const Grid fixed = centered_grid({36, 30, 20}, {1, 1.2, 1.8}, Mat3::rotation({2.5, 0.7, -0.4}));
  const Grid moving = centered_grid({33, 44, 38}, {1.5, 1.1, 1.3}, Mat3::rotation({-0.4, 1.9, 0.6}));
  const Affine pose{1.05 * Mat3::rotation({0.1, -0.15, 0.12}), {3, -2, 2}};
  const PointMap strong = ripple({3, -2.5, 2}, 45);
  const Pair pair = tissue_pair([&](const Vec3& point) { return pose(strong(point)); }, fixed, moving);
  const Registration result = solve(pair, {.align = Align::Affine}, {.inverse = true});
  ASSERT_TRUE(result.inverse);
  ASSERT_EQ(result.inverse->grid, moving);
  ASSERT_GT(field_error(field_of(fixed, result.summary.alignment), Affine{}).mean, 2);
  ASSERT_GT(field_error(result.field, result.summary.alignment).mean, 1);

  const PointMap forward = map_of(result.field);
  const PointMap backward = map_of(*result.inverse);
  const double error = mean_distance(
      moving, [&](const Vec3& point) { return forward(backward(point)); }, Affine{},
      [&](const Vec3& point) { return lies_in(fixed, backward(point)); });
  EXPECT_LT(noted("round_trip", error / moving.finest_spacing()), 0.01);
}

TEST(Inverse, OfAnAlignmentGoesOnBeyondTheFixedGrid) {
  const Affine pose{Mat3::rotation({0.3, 0.2, -0.4}) * Mat3::diagonal({1.2, 1, 0.8}), {5, -4, 3}};
  Pair pair = tissue_pair(pose, centered_grid({12, 11, 10}), box);
  pair.start = pose;
  const Registration result = solve(pair, {.warps = {{0}}}, {.inverse = true});
  ASSERT_TRUE(result.inverse);
  EXPECT_LT(field_error(*result.inverse, inverse(pose)).greatest, 1e-4);
}

}  // namespace
}  // namespace voxflow::scenes
