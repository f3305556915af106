#include <algorithm>

#include "solver/scenes.h"
#include "support/voxels.h"

namespace voxflow::scenes {
namespace {

bool is_zero(const std::vector<float>& component) {
  return std::ranges::all_of(component, [](float value) { return value == 0; });
}

// The file's x runs along the world's −y, its y along z, and its z along x.
const Grid permuted_box =
    centered_grid({30, 28, 26}, {1, 1.1, 1.2}, Mat3::from_columns({0, -1, 0}, {0, 0, 1}, {1, 0, 0}));

TEST(Axes, ThatAreLeftOutStayExactlyStill) {
  struct Case {
    Grid grid;
    Axes axes;
    Axes moving_components;
  };
  for (const auto& [grid, axes, moving_components] : {Case{box, {false, true, false}, {false, true, false}},
                                                      {permuted_box, {true, false, false}, {false, true, false}},
                                                      {permuted_box, {false, true, true}, {true, false, true}}}) {
    Pair pair = tissue_pair(bending, grid, grid);
    const Options options{.axes = axes, .search = 0.15};
    const Field alone = solve(pair, options).field;
    pair.further_channels = {{pair.fixed, pair.moving}};
    for (const Field& field : {alone, solve(pair, options).field}) {
      for (int axis = 0; axis < 3; ++axis)
        EXPECT_EQ(is_zero(components_of(field)[axis]), !moving_components[axis]) << axis;
    }
  }
}

TEST(Axes, FollowAnObliqueGrid) {
  const Grid grid = centered_grid({30, 32, 26}, {1, 1, 1.3}, Mat3::rotation({0.4, -0.3, 2}));
  const Vec3 free = grid.direction.column(1);
  const PointMap truth = [&](const Vec3& point) { return point + (bending(point) - point)[0] * free; };
  const Field field = solve(tissue_pair(truth, grid, grid), {.axes = {false, true, false}}).field;
  EXPECT_LT(noted("error", field_error(field, truth).mean), 0.1);
  const PointMap found = map_of(field);
  const PointMap projected = [&](const Vec3& point) { return point + dot(found(point) - point, free) * free; };
  EXPECT_LT(field_error(field, projected).greatest, 1e-5);
}

}  // namespace
}  // namespace voxflow::scenes
