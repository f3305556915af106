#include "core/geometry/grid.h"

#include <gtest/gtest.h>

#include <numbers>

#include "core/geometry/overlap.h"

namespace voxflow {
namespace {

TEST(Geometry, RotationTurnsCounterclockwise) {
  EXPECT_LT(norm(Mat3::rotation({0, 0, std::numbers::pi / 2}) * Vec3(1, 0, 2) - Vec3(0, 1, 2)), 1e-12);
}

TEST(Geometry, InverseUndoesAnAffineMap) {
  const Affine map{Mat3::rotation({0.3, -0.2, 0.9}) * Mat3::diagonal({2, 0.5, -3}), {4, 5, -6}};
  EXPECT_NEAR(determinant(map.linear), -3, 1e-12);
  EXPECT_LT(norm((inverse(map) * map)({7, -8, 9}) - Vec3(7, -8, 9)), 1e-12);
}

TEST(Grid, CanonicalOrderKeepsTheVoxelsInPlace) {
  const Grid sagittal{{4, 5, 6}, {1, 2, 3}, {10, 20, 30}, Mat3::from_columns({0, -1, 0}, {0, 0, 1}, {-1, 0, 0})};
  EXPECT_EQ(canonical(sagittal), (Grid{{6, 4, 5}, {3, 1, 2}, {-5, 17, 30}, Mat3{}}));
}

TEST(Grid, FinestSpacingIgnoresAxesOfOneVoxel) {
  EXPECT_EQ((Grid{.size = {4, 4, 1}, .spacing = {3, 2, 1}}.finest_spacing()), 2);
  EXPECT_EQ((Grid{.size = {1, 1, 1}, .spacing = {3, 2, 4}}.finest_spacing()), 2);
}

TEST(Overlap, EndsAtTheVoxelsOuterFaces) {
  const Grid grid{{10, 10, 4}, {1, 1, 5}};
  EXPECT_TRUE(overlap(grid, grid, {.offset = {9.9, 0, -19.9}}));
  EXPECT_FALSE(overlap(grid, grid, {.offset = {9.9, 0, -20.1}}));
  EXPECT_EQ(describe_extent(grid), "x -0.5..9.5, y -0.5..9.5, z -2.5..17.5 mm");
}

TEST(Overlap, IsNotFooledByBoundingBoxes) {
  const Grid diagonal_bar{.size = {100, 2, 2}, .direction = Mat3::rotation({0, 0, std::numbers::pi / 4})};
  EXPECT_TRUE(overlap(diagonal_bar, {.size = {4, 4, 4}, .origin = {40, 40, 0}}, {}));
  EXPECT_FALSE(overlap(diagonal_bar, {.size = {4, 4, 4}, .origin = {60, 10, 0}}, {}));
}

}  // namespace
}  // namespace voxflow
