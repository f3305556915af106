// Specimens that part, and volumes that are mostly noise.
#include <random>

#include "core/image/nearest_voxel.h"
#include "solver/options/presets.h"
#include "solver/options/settings.h"
#include "solver/pyramid/noise.h"
#include "solver/pyramid/shared_range.h"
#include "solver/scenes.h"
#include "solver/shading/shading.h"

namespace voxflow::scenes {
namespace {

const Grid specimen_grid = centered_grid({30, 28, 32});

Volume with_white_noise(Volume volume, float deviation, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> noise(0, deviation);
  for (float& value : volume.writable()) value += noise(random);
  return volume;
}

TEST(Material, KeepsBothSidesOfADarkCrackWhole) {
  const PointMap truth = [](const Vec3& point) { return point + Vec3(0, 0, point[2] < 0 ? -1 : 1); };
  const Volume opened = painted(specimen_grid, [](const Vec3& point) {
    return std::abs(point[2]) < 1 ? -3 : tissue(point - Vec3(0, 0, point[2] < 0 ? -1 : 1));
  });
  const auto is_beside = [](const Vec3& point) { return std::abs(point[2]) > 3 && norm(point) < 10; };
  const auto error_of = [&](const char* name) {
    const Field field = solve({tissue.sample(specimen_grid), opened}, preset(name)).field;
    return noted(name, mean_distance(specimen_grid, map_of(field), truth, is_beside));
  };
  // A tenth of the crack's width.
  EXPECT_LT(error_of("material"), std::min(0.2, error_of("motion") / 4));
}

TEST(Material, IsNotHeldBackByTheBlankAroundACylinder) {
  const Affine truth{.offset = {1, 0, 0}};
  const auto scanned = [](const PointMap& map) {
    return painted(specimen_grid, [&](const Vec3& point) {
      return std::hypot(point[0], point[1]) < 13 ? 0.5 + tissue(map(point)) : 0;
    });
  };
  const auto is_inner = [](const Vec3& point) { return norm(point) < 8; };
  const auto error_of = [&](const Options& options) {
    const Field field = solve({scanned(truth), scanned(Affine{})}, options).field;
    return mean_distance(specimen_grid, map_of(field), truth, is_inner);
  };
  Options unaware = preset("material");
  unaware.one_sided = false;
  EXPECT_LT(noted("error", error_of(preset("material"))), noted("unaware", error_of(unaware)) / 2);
}

TEST(Material, TakesNoShadingForMotion) {
  const Affine truth{.offset = {0.4, 0, 0.3}};
  const auto is_inner = [](const Vec3& point) { return norm(point) < 10; };
  const auto error_under = [&](const auto& gain) {
    const Volume shaded = painted(specimen_grid, [&](const Vec3& point) { return gain(point) * (3 + tissue(point)); });
    const Field field = solve({tissue.sample(specimen_grid, truth), shaded}, preset("material")).field;
    return mean_distance(specimen_grid, map_of(field), truth, is_inner);
  };
  EXPECT_LT(noted("even", error_under([](const Vec3&) { return 1; })), 0.015);
  // A tenth of the shift.
  EXPECT_LT(noted("ramp", error_under([](const Vec3& point) { return 1 + point[0] / 150; })), 0.05);
  EXPECT_LT(noted("cup", error_under([](const Vec3& point) { return 1 + dot(point, point) / 4000; })), 0.05);
}

TEST(Material, FindsShadingOnlyWhereThereIsSome) {
  const auto scanned = [](double slope) {
    return painted(specimen_grid, [&](const Vec3& point) {
      return std::hypot(point[0], point[1]) < 13 ? (1 + slope * point[2]) * (3 + tissue(point)) : 0;
    });
  };
  const Field still(specimen_grid);
  EXPECT_FALSE(
      shaded_like_moving({with_white_noise(scanned(0), 0.1F, 1), with_white_noise(scanned(0), 0.1F, 2)}, still, 0.07));
  const Volume moving = scanned(0.005);
  const Volume fixed = shaded_like_moving({scanned(0), moving}, still, 0.07).value_or(scanned(0));
  // The moving volume rises by 16%. The fixed one keeps its own mean and contrast, and so takes less of that.
  const auto rise = [](const Volume& volume) {
    return nearest_voxel(volume, {15, 14, 30}) / nearest_voxel(volume, {15, 14, 1});
  };
  EXPECT_GT(rise(fixed) / rise(scanned(0)), 1.05);
  EXPECT_EQ(fixed.voxels()[0], 0);
}

TEST(Material, TakesNothingThatAMaskHidesForShading) {
  const Affine truth{.offset = {0.4, 0.4, 0.4}};
  const auto is_shown = [](const Vec3& point) { return norm(point) < 12; };
  const Volume held =
      painted(specimen_grid, [&](const Vec3& point) { return is_shown(point) ? tissue(truth(point)) : 9; });
  Field field(specimen_grid);
  for (int axis = 0; axis < 3; ++axis) std::ranges::fill(field.writable(axis), 0.4F);
  EXPECT_FALSE(shaded_like_moving({held, tissue.sample(specimen_grid), painted(specimen_grid, is_shown)}, field, 0.07));
}

TEST(SharedRange, UndoesAChangeOfScaleAndClipsWhatOneVolumeShows) {
  for (const float gain : {1.0F, 1.1F, 256.0F}) {
    Survey fixed{.low = 10, .high = 30, .median = 25};
    Survey moving{.low = -40 * gain + 7, .high = 30 * gain + 7, .median = 25 * gain + 7};
    share_range(fixed, moving);
    EXPECT_NEAR(fixed.low, 10, 1e-3);
    EXPECT_NEAR(fixed.high, 30, 1e-3);
    EXPECT_NEAR(moving.low, 10 * gain + 7, 1e-3 * gain);
    EXPECT_NEAR(moving.high, 30 * gain + 7, 1e-3 * gain);
  }
}

TEST(Noise, IsFoundOnlyWhereItIsTheFinestDetail) {
  const Volume clean = tissue.sample(specimen_grid);
  const auto noisy = [&](float deviation, unsigned seed) { return with_white_noise(clean, deviation, seed); };
  EXPECT_FALSE(estimate_noise({clean, clean}));
  const Volume cut_out =
      painted(specimen_grid, [](const Vec3& point) { return norm(point) < 12 ? 1 + tissue(point) : 0; });
  EXPECT_FALSE(estimate_noise({cut_out, cut_out}));
  const Volume speckle = with_white_noise(painted(specimen_grid, [](const Vec3&) { return 0; }), 1, 1);
  EXPECT_FALSE(estimate_noise({speckle, speckle}));

  const Volume faint = noisy(0.02F, 1);
  EXPECT_FALSE(estimate_noise({clean, faint}));
  const Noise light = estimate_noise({faint, noisy(0.02F, 2)}).value_or(Noise{});
  std::vector<float> sorted(faint.voxels().begin(), faint.voxels().end());
  std::ranges::sort(sorted);
  const std::size_t clipped = sorted.size() / 1000;
  EXPECT_NEAR(light.share * (sorted[sorted.size() - 1 - clipped] - sorted[clipped]), 0.02, 0.005);
  EXPECT_FALSE(light.is_heavy());
  EXPECT_TRUE(estimate_noise({clean, noisy(0.3F, 2)}).value_or(Noise{}).is_heavy());
}

TEST(Noise, IsNotAFineTextureThatMoves) {
  const Volume fixed = with_white_noise(tissue.sample(specimen_grid), 0.3F, 1);
  Volume moving = fixed;
  const Affine truth{.offset = {2, 0, 1}};
  moving.grid.origin = truth(moving.grid.origin);
  ASSERT_TRUE(estimate_noise({fixed, moving}).value_or(Noise{}).is_heavy());
  const Registration result = solve({fixed, moving}, preset("auto"));
  EXPECT_EQ(result.options.image_sigma, 0);
  EXPECT_LT(noted("error", field_error(result.field, truth).mean), 0.1);
}

TEST(Noise, NeitherShrinksTheMotionNorOverridesTheUserInMaterial) {
  const Affine truth{.offset = {2, 0, 1}};
  const Pair pair{with_white_noise(tissue.sample(specimen_grid, truth), 0.3F, 1),
                  with_white_noise(tissue.sample(specimen_grid), 0.3F, 2)};
  const Registration result = solve(pair, settings_from({{"preset", "material"}, {"lambda", "3"}}).options());
  EXPECT_GT(result.options.image_sigma, 0.7);
  EXPECT_EQ(result.options.lambda, 3);
  EXPECT_LT(noted("error", field_error(result.field, truth).mean), 0.5);
}

TEST(Noise, SetsWhatTheUserDidNotInAuto) {
  const PointMap truth = ripple({1, -0.8, 0.6}, 50);
  const Pair pair{with_white_noise(tissue.sample(specimen_grid, truth), 0.3F, 1),
                  with_white_noise(tissue.sample(specimen_grid), 0.3F, 2)};
  const Registration suited = solve(pair, settings_from({{"feature_eps", "0.15"}}).options());
  EXPECT_EQ(suited.summary.start.value().choice, "followup");
  EXPECT_GT(suited.options.image_sigma, 0.7);
  EXPECT_EQ(suited.options.feature_eps, 0.15);
  const Registration plain = solve(pair, settings_from({{"measure_noise", "false"}}).options());
  EXPECT_LT(noted("suited", field_error(suited.field, truth).mean),
            noted("plain", field_error(plain.field, truth).mean));
}

}  // namespace
}  // namespace voxflow::scenes
