// Motion that is too far, too abrupt or too slight for an ordinary pyramid.
#include <algorithm>
#include <random>

#include "solver/options/presets.h"
#include "solver/scenes.h"
#include "support/voxels.h"

namespace voxflow::scenes {
namespace {

constexpr double body_radius = 6;
constexpr Vec3 body_start{-7, -4, -3};
constexpr Vec3 body_travel{14, 8, 8};  // Three radii.

/// Brightness alone, which a coarse level could follow, does not tell the body from its background.
Volume body_at(const Vec3& center, double background_contrast) {
  const Texture body(3.5, 5);
  return painted(centered_grid({96, 56, 52}), [&](const Vec3& point) {
    const double share = std::clamp(body_radius + 0.5 - norm(point - center), 0.0, 1.0);
    const double background = background_contrast > 0 && share < 1 ? background_contrast * (tissue(point) - 0.5) : 0;
    return (share > 0 ? share * (body(point - center) - 0.5) : 0) + (1 - share) * background;
  });
}

class SmallBody : public testing::TestWithParam<double> {};

TEST_P(SmallBody, ThatMovedThreeRadiiIsFoundOnlyByTheSearch) {
  const Pair pair{body_at(body_start, GetParam()), body_at(body_start + body_travel, GetParam())};
  const auto error_in_body = [&](const Field& field, double radius = body_radius - 1) {
    return mean_distance(field.grid, map_of(field), Affine{.offset = body_travel},
                         [&](const Vec3& point) { return norm(point - body_start) < radius; });
  };
  Options options = preset("sliding");
  const Registration result = solve(pair, options);
  // A background with texture shows that it stayed, and no field without folds can follow both it and the body's rim.
  EXPECT_LT(noted("searched", error_in_body(result.field)), GetParam() == 0 ? 0.5 : 1);
  EXPECT_LT(noted("core", error_in_body(result.field, body_radius / 2)), 0.5);
  EXPECT_EQ(result.summary.folded_voxels, 0);
  options.search = 0;
  EXPECT_GT(noted("pyramid", error_in_body(solve(pair, options).field)), body_radius);
}

INSTANTIATE_TEST_SUITE_P(, SmallBody, testing::Values(0, 0.1),
                         [](const auto& test) { return test.param == 0 ? "flat" : "textured"; });

TEST(Search, LeavesAnEasyPairAlone) {
  const Pair pair = tissue_pair(bending);
  Options options = preset("sliding");
  const Field searched = solve(pair, options).field;
  options.search = 0;
  EXPECT_EQ(field_error(searched, solve(pair, options).field).greatest, 0);
}

TEST(Sliding, WithLittleSmoothingKeepsABoundarySharperThanMotionDoes) {
  const Texture wall(6, 3);
  const Grid grid = centered_grid({40, 40, 44});
  const PointMap truth = [](const Vec3& point) { return point + Vec3(0, 0, point[0] < 0 ? 2 : -2); };
  const auto scene = [&](const Vec3& point) { return point[0] < 0 ? tissue(point) : wall(point); };
  const Pair pair{painted(grid, [&](const Vec3& point) { return scene(truth(point)); }), painted(grid, scene)};
  const auto error_at_boundary = [&](const char* name, double step_sigma) {
    Options options = preset(name);
    options.step_sigma = step_sigma;
    const Registration result = solve(pair, options);
    EXPECT_EQ(result.summary.folded_voxels, 0);
    return noted(name, mean_distance(grid, map_of(result.field), truth, [](const Vec3& point) {
                   return std::abs(point[0]) < 4 && std::abs(point[2]) < 16;
                 }));
  };
  const double error = error_at_boundary("sliding", 1);
  EXPECT_LT(error, error_at_boundary("motion", Options{}.step_sigma));
  // A straight ramp across these eight voxels would be one voxel off.
  EXPECT_LT(error, 1);
}

/// Gaussian grains about four voxels across, as in digital volume correlation.
Volume speckle(const Vec3& shift) {
  constexpr int side = 48;
  constexpr int reach = 5;
  Volume volume{{.size = {side, side, side}}, std::vector<float>(std::size_t{side} * side * side)};
  std::mt19937 engine(7);
  const auto anywhere = [&] { return std::ldexp(static_cast<double>(engine()), -32) * (side + 2 * reach) - reach; };
  for (int grain = 0; grain < 2500; ++grain) {
    const Vec3 center = Vec3{anywhere(), anywhere(), anywhere()} + shift;
    for_each_voxel({2 * reach + 1, 2 * reach + 1, 2 * reach + 1}, [&](Voxel voxel) {
      for (int axis = 0; axis < 3; ++axis) {
        voxel[axis] += static_cast<int>(std::lround(center[axis])) - reach;
        if (voxel[axis] < 0 || voxel[axis] >= side) return;
      }
      const Vec3 apart = to_point(voxel) - center;
      volume.writable()[dense_index(volume.grid.size, voxel)] += static_cast<float>(std::exp(-dot(apart, apart) / 4));
    });
  }
  return volume;
}

// Grains enter and leave at the faces, so as in any such study the measurement keeps one grain away.
TEST(Speckle, GivesShiftsWithinAFiftiethOfAVoxel) {
  const Volume still = speckle({});
  for (const Vec3& shift : {Vec3(0.1, 0, 0), Vec3(0.25, -0.75, 0.3), Vec3(0.5, 0.5, -0.5), Vec3(2.2, -1.4, 0.85)}) {
    const Field field = solve({still, speckle(shift)}).field;
    const Affine truth{.offset = shift};
    EXPECT_LT(noted(fmt::format("shift_{}", shift[0]), field_error(field, truth, 4).mean), 0.02);
    EXPECT_LT(noted(fmt::format("with_faces_{}", shift[0]), field_error(field, truth).mean), 0.05);
  }
}

}  // namespace
}  // namespace voxflow::scenes
