#include <gmock/gmock.h>

#include <random>

#include "field/points.h"
#include "support/messages.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Warn no_warning = [](const std::string& warning) { ADD_FAILURE() << warning; };

Grid oblique_grid() { return centered_grid({24, 20, 12}, {1, 1.3, 2.5}, Mat3::rotation({0.3, -0.2, 0.5})); }

std::vector<Vec3> points_within(const Grid& grid) {
  std::mt19937 random(1);
  const auto along = [&](int axis) { return std::uniform_real_distribution(0.0, grid.size[axis] - 1.0)(random); };
  std::vector<Vec3> points(200);
  for (Vec3& point : points) point = grid.index_to_world()(Vec3{along(0), along(1), along(2)});
  return points;
}

double worst_distance(const std::vector<Vec3>& some, const std::vector<Vec3>& others) {
  double worst = 0;
  for (std::size_t i = 0; i < some.size(); ++i) {
    const double distance = norm(some[i] - others.at(i));
    if (std::isnan(distance) || distance > worst) worst = distance;
  }
  return worst;
}

TEST(MovingPoints, InterpolatesTrilinearly) {
  const Grid grid = oblique_grid();
  // Trilinear interpolation is exact for this map, and for no other interpolation of low order.
  const auto map = [&](const Vec3& point) {
    const Vec3 index = grid.world_to_index()(point);
    return point + Vec3(1e-3 * index[0] * index[1] * index[2], 0.1 * index[0], 0.01 * index[1] * index[2]);
  };
  std::vector<Vec3> expected = points_within(grid);
  std::ranges::transform(expected, expected.begin(), map);
  EXPECT_LT(worst_distance(points_to_moving({field_of(grid, map)}, points_within(grid), no_warning), expected), 1e-5);
}

TEST(MovingPoints, PassesTheFirstTransformFirst) {
  const Chain chain{Affine{.offset = {1, 0, 0}}, field_of(oblique_grid(), Affine{Mat3::diagonal({2, 1, 1})})};
  EXPECT_LT(worst_distance(points_to_moving(chain, {{1, 2, 3}}, no_warning), {{4, 2, 3}}), 1e-5);
  EXPECT_LT(worst_distance(points_to_fixed(chain, {{4, 2, 3}}, no_warning), {{1, 2, 3}}), 1e-5);
}

TEST(MovingPoints, ComeBackThroughLargeTurnsAndStrongRipples) {
  const std::vector<Vec3> points = points_within(oblique_grid());
  for (const double angle : {0.0, 1.6, 3.1}) {
    const Affine turn{1.4 * Mat3::rotation({0, 0, angle}), {30, -10, 5}};
    const auto map = [&](const Vec3& point) { return turn(ripple({1.5, 1.5, 1.5}, 20)(point)); };
    const Chain chain{field_of(oblique_grid(), map)};
    EXPECT_LT(worst_distance(points_to_fixed(chain, points_to_moving(chain, points, no_warning), no_warning), points),
              1e-5);
  }
}

TEST(MovingPoints, ComeBackInASingleSlice) {
  const Chain chain{field_of(centered_grid({20, 20, 1}), ripple({1, 1, 0}, 20))};
  const std::vector<Vec3> points{{1.5, -3.25, 0}, {-9.5, 9.5, 0}};
  EXPECT_LT(worst_distance(points_to_fixed(chain, points_to_moving(chain, points, no_warning), no_warning), points),
            1e-5);
}

TEST(MovingPoints, BeyondTheGridFollowItsBorderWithAWarning) {
  const Chain chain{field_of(centered_grid({11, 11, 11}), Affine{Mat3::diagonal({1.2, 1, 1})})};
  std::vector<std::string> warnings;
  const Warn warn = [&](const std::string& warning) { warnings.push_back(warning); };
  EXPECT_LT(worst_distance(points_to_moving(chain, {{0, 0, 0}, {50, 0, 0}}, warn), {{0, 0, 0}, {51, 0, 0}}), 1e-5);
  EXPECT_LT(worst_distance(points_to_fixed(chain, {{51, 0, 0}}, warn), {{50, 0, 0}}), 1e-5);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("1 of 2 points, first point 2, lie beyond"), HasSubstr("1 of 1")));
}

TEST(MovingPoints, InAFoldGetAWarning) {
  const auto fold = [](const Vec3& at) { return at - Vec3(2 * at[0] * std::exp(-at[0] * at[0] / 8), 0, 0); };
  std::string warning;
  points_to_fixed({field_of(centered_grid({31, 3, 3}), fold)}, {{0, 0, 0}},
                  [&](const std::string& text) { warning = text; });
  EXPECT_THAT(warning, HasSubstr("folds"));
}

TEST(MovingPoints, WithoutAnAnswerAreRefused) {
  const Chain chain{field_of(centered_grid({5, 5, 5}), [](const Vec3&) { return Vec3(NAN, 0, 0); })};
  EXPECT_THAT(message_of<DataError>([&] { points_to_moving(chain, {{}}, no_warning); }),
              HasSubstr("no value at point 1"));
  EXPECT_THAT(message_of<DataError>([&] { points_to_fixed(chain, {{}}, no_warning); }), HasSubstr("moves to point 1"));
}

}  // namespace
}  // namespace voxflow
