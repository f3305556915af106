// A bias field of 30% on the moving volume.
#include "solver/options/presets.h"
#include "solver/pyramid/levels.h"
#include "solver/scenes.h"

namespace voxflow::scenes {
namespace {

const Grid roomy = centered_grid({64, 60, 56});
constexpr double shaded_radius = 17;

/// In the background, the bias field is all that there is to see.
double body_on_white(const Vec3& point) {
  return 1 - (0.2 + 0.5 * tissue(point)) / (1 + std::exp(norm(point) - shaded_radius));
}

double bias_at(const Vec3& point) { return 1 + 0.3 * point[0] / 32; }

bool is_in_body(const Vec3& point) { return norm(point) < shaded_radius; }

TEST(Shading, DoesNotPullTheField) {
  const Pair pair{painted(roomy, [](const Vec3& point) { return body_on_white(bending(point)); }),
                  painted(roomy, [](const Vec3& point) { return bias_at(point) * body_on_white(point); })};
  const auto error = [&](const Options& options) {
    return mean_distance(roomy, map_of(solve(pair, options).field), bending, is_in_body);
  };
  EXPECT_LT(noted("ignored", error({})), 0.4);
  EXPECT_GT(noted("kept", error({.trend_sigma = 0})), 1);
}

TEST(Shading, StaysInRawIntensities) {
  EXPECT_GT(plan_levels(roomy, roomy, {}).front().trend, 0);
  EXPECT_EQ(plan_levels(roomy, roomy, {.residual = Residual::Raw}).front().trend, 0);
}

TEST(Shading, DoesNotMisleadTheAlignmentOfTwoContrasts) {
  const Affine truth{Mat3::rotation({0.1, -0.15, 0.2}), {4, -3, 2}};
  // A wrong pose would line the bias field up with this, which only the fixed contrast shows.
  const Texture broad(30, 2);
  const Pair pair{painted(roomy, [&](const Vec3& point) { return tissue(truth(point)) + 0.7 * broad(truth(point)); }),
                  painted(roomy, [](const Vec3& point) { return bias_at(point) * (1 - 0.6 * tissue(point)); })};
  Options options = preset("multimodal");
  options.max_levels = 1;
  options.warps = {{0}};
  EXPECT_LT(noted("error", mean_distance(roomy, solve(pair, options).summary.alignment, truth, is_in_body)), 0.2);
}

}  // namespace
}  // namespace voxflow::scenes
