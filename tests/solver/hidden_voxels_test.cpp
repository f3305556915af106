// What is masked, missing or blank must pull nowhere.
#include <gmock/gmock.h>

#include "solver/options/presets.h"
#include "solver/options/settings.h"
#include "solver/registration.h"
#include "solver/scenes.h"

namespace voxflow::scenes {
namespace {

double inside_ball(const Vec3& point, double radius) { return 1 / (1 + std::exp(2 * (norm(point) - radius))); }

double greatest_motion(const Field& field) { return field_error(field, Affine{}).greatest; }

/// A dark, nearly even organ of this radius in bright tissue.
Volume organ(double radius) {
  return painted(box, [&](const Vec3& point) {
    const double inside = inside_ball(point, radius);
    return (1 - inside) * 1.5 + 0.2 * tissue((10 / radius) * point);
  });
}

Volume ball_mask(double radius) {
  return painted(box, [&](const Vec3& point) { return norm(point) < radius; });
}

/// A round patient in air, or with `outside` beyond 2 mm of air.
Volume patient(const PointMap& truth, double outside = -1000) {
  Volume volume = painted(box, [&](const Vec3& point) {
    const Vec3 source = truth(point);
    return norm(point) > 15 ? outside : -1000 + std::clamp(11 - norm(source), 0.0, 1.0) * (1000 + 300 * tissue(source));
  });
  if (outside != -1000) volume.padding = outside;
  return volume;
}

class OneSide : public testing::TestWithParam<Role> {
 protected:
  static Pair with_mask(Pair pair, Volume mask) {
    (GetParam() == Role::Fixed ? pair.fixed_mask : pair.moving_mask) = std::move(mask);
    return pair;
  }

  static Pair against(Volume own, Volume other) {
    return GetParam() == Role::Fixed ? Pair{std::move(own), std::move(other)} : Pair{std::move(other), std::move(own)};
  }
};

TEST_P(OneSide, AMaskMovesNoVolumeAgainstItself) {
  const Volume volume = tissue.sample(box);
  const Volume bright = painted(box, [](const Vec3& point) { return tissue(point) > tissue({}); });
  for (const char* name : {"motion", "followup", "classic"}) {
    Options options = preset(name);
    options.align = Align::None;
    EXPECT_LT(greatest_motion(solve(with_mask({volume, volume}, bright), options).field), 0.01) << name;
  }
  const Volume hole = painted(box, [](const Vec3& point) { return norm(point) > 8; });
  EXPECT_LT(noted("hole", greatest_motion(solve(with_mask({volume, volume}, hole)).field)), 0.05);
}

TEST_P(OneSide, AGapMovesNoVolumeAgainstItself) {
  const Volume cut = painted(box, [](const Vec3& point) { return point[0] > 4 ? NAN : tissue(point); });
  EXPECT_LT(noted("motion", greatest_motion(solve(against(cut, tissue.sample(box))).field)), 0.05);
}

TEST_P(OneSide, TheBlankAroundAStrippedVolumeDoesNotPull) {
  const Volume stripped = painted(box, [](const Vec3& point) { return norm(point) < 12 ? tissue(point) : 0; });
  const Field field = solve(with_mask(against(stripped, tissue.sample(box)), ball_mask(12))).field;
  EXPECT_LT(noted("motion", greatest_motion(field)), 0.05);
}

TEST_P(OneSide, AThinSlabBetweenGapsIsStillFollowed) {
  const Affine shift{.offset = {GetParam() == Role::Fixed ? 2.5 : -2.5, 0, 0}};
  const Volume slab =
      painted(box, [](const Vec3& point) { return std::abs(point[2]) < 2 ? tissue(point + Vec3(2.5, 0, 0)) : NAN; });
  const auto in_slab = [](const Vec3& point) { return std::abs(point[2]) < 2 && std::abs(point[0]) < 12; };
  EXPECT_LT(noted("error", mean_distance(box, map_of(solve(against(slab, tissue.sample(box))).field), shift, in_slab)),
            0.25);
}

TEST_P(OneSide, ATightMaskKeepsTheOrgansEdge) {
  const double radius = GetParam() == Role::Fixed ? 9 : 10;
  const Registration result = solve(with_mask({organ(9), organ(10)}, ball_mask(radius - 0.5)));
  const Affine growth{10.0 / 9 * Mat3{}};
  const auto is_inside = [](const Vec3& point) { return norm(point) < 9; };
  EXPECT_LT(noted("error", mean_distance(box, map_of(result.field), growth, is_inside)), 0.1);
}

TEST_P(OneSide, PaddingInTheAirChangesNothing) {
  const PointMap own = GetParam() == Role::Fixed ? bending : PointMap(Affine{});
  const Volume other = patient(GetParam() == Role::Fixed ? PointMap(Affine{}) : bending);
  const Field padded = solve(against(patient(own, -3024), other)).field;
  EXPECT_LT(noted("change", field_error(padded, solve(against(patient(own), other)).field).greatest), 0.01);
}

TEST_P(OneSide, PaddingDoesNotDrawOnWhatTheOtherVolumeShowsThere) {
  Volume with_arm = patient(Affine{});
  const Volume arm = painted(box, [](const Vec3& point) { return point[0] > 15.2 && std::abs(point[1]) < 6; });
  for (std::size_t i = 0; i < arm.voxels().size(); ++i) with_arm.writable()[i] += 1000 * arm.voxels()[i];
  EXPECT_LT(noted("motion", greatest_motion(solve(against(patient(Affine{}, -3024), with_arm)).field)), 0.05);
}

TEST_P(OneSide, ABlankVolumeGivesNoMotionAndAWarning) {
  for (const char* name : {"motion", "subjects", "classic"}) {
    std::vector<std::string> warnings;
    const Pair pair = against(painted(box, [](const Vec3&) { return 7; }), tissue.sample(box));
    const Registration result =
        solve(pair, preset(name), {}, {[&](const std::string& text) { warnings.push_back(text); }});
    EXPECT_EQ(greatest_motion(result.field), 0) << name;
    EXPECT_THAT(warnings, testing::Contains(testing::HasSubstr("is blank")));
  }
}

TEST_P(OneSide, AnEmptyChannelIsLeftOut) {
  const Pair labels = against(ball_mask(0), ball_mask(6));
  Pair pair = tissue_pair(Affine{});
  pair.further_channels = {{labels.fixed, labels.moving}};
  EXPECT_LT(noted("motion", greatest_motion(solve(pair).field)), 0.01);
}

INSTANTIATE_TEST_SUITE_P(, OneSide, testing::Values(Role::Fixed, Role::Moving),
                         [](const auto& test) { return test.param == Role::Fixed ? "fixed" : "moving"; });

TEST(NamedAlignment, GivesItsOptimumHoweverSmall) {
  const Affine shift{.offset = {0.15, 0, 0}};
  const Options options = settings_from({{"preset", "multimodal"}, {"warps", "0"}, {"align", "rigid"}}).options();
  EXPECT_NEAR(solve(tissue_pair(shift), options).summary.alignment.offset[0], 0.15, 0.04);
}

}  // namespace
}  // namespace voxflow::scenes
