// The trials that find a start, what the preset `auto` chooses, and the blanks that only one volume has.
#include <numbers>
#include <random>

#include "solver/options/presets.h"
#include "solver/options/settings.h"
#include "solver/scenes.h"
#include "solver/start/blank.h"
#include "solver/tracker.h"

namespace voxflow::scenes {
namespace {

const Grid head_grid = centered_grid({40, 44, 36});
const PointMap mild_bending = ripple({1, -0.8, 0.6}, 50);

/// 1 at the centre of an ellipsoid, and 0 on its surface.
double depth_in_brain(const Vec3& point) { return 1 - norm(Mat3::diagonal({1.0 / 14, 1.0 / 16, 1.0 / 12}) * point); }

double brain(const Vec3& point) { return depth_in_brain(point) > 0 ? 0.5 + tissue(point) : 0; }

bool is_deep_in_brain(const Vec3& point) { return depth_in_brain(point) > 0.2; }

Pair brains(const PointMap& truth = mild_bending) {
  return {painted(head_grid, [&](const Vec3& point) { return brain(truth(point)); }), painted(head_grid, brain)};
}

double error_in_brain(const Registration& result, const PointMap& truth) {
  return mean_distance(result.field.grid, map_of(result.field), truth, is_deep_in_brain);
}

/// The same voxels under a header that the map has moved.
Volume with_moved_header(Volume volume, const Mat3& turn, double scale = 1, const Vec3& shift = {}) {
  Grid& grid = volume.grid;
  grid = {grid.size, scale * grid.spacing, scale * (turn * grid.origin) + shift, turn * grid.direction};
  return volume;
}

Options auto_with(const std::vector<std::pair<std::string, std::string>>& given) {
  return settings_from(given).options();
}

TEST(Auto, IsTheDefaultAndKeepsGoodHeaders) {
  const Registration result = solve(brains(), Settings{}.options());
  EXPECT_EQ(result.options.preset, "auto");
  EXPECT_EQ(result.summary.start.value().choice, "followup");
  EXPECT_EQ(result.summary.alignment, Affine{});
  EXPECT_LT(noted("error", error_in_brain(result, mild_bending)), 0.2);
}

TEST(Auto, FindsAScanThatIsTurnedElsewhereOrSmaller) {
  const Mat3 prone = Mat3::rotation({0, 0, std::numbers::pi});
  const Mat3 on_its_side = Mat3::rotation({0.1, 0, 0}) * Mat3::rotation({0, std::numbers::pi / 2, 0});
  for (const auto& [turn, scale, shift] :
       {std::tuple{prone, 1.0, Vec3()}, {on_its_side, 1, {300, -200, 90}}, {Mat3{}, 0.6, {}}}) {
    Pair pair = brains();
    pair.moving = with_moved_header(pair.moving, turn, scale, shift);
    const Affine moved{scale * turn, shift};
    const PointMap truth = [&](const Vec3& point) { return moved(mild_bending(point)); };
    EXPECT_LT(error_in_brain(solve(pair, preset("auto")), truth), 0.3 * scale) << scale << " " << shift[0];
  }
}

TEST(Auto, ChoosesByContrastAndKinshipButYieldsToWhatIsGiven) {
  const Pair same = tissue_pair(mild_bending);
  const Pair inverted{same.fixed, painted(box, [](const Vec3& point) { return -tissue(point); })};
  const Registration contrasts = solve(inverted, auto_with({{"lambda", std::to_string(preset("auto").lambda)}}));
  EXPECT_EQ(contrasts.summary.start.value().choice, "multimodal");
  EXPECT_EQ(contrasts.options.residual, Residual::AnyContrast);
  ASSERT_NE(preset("multimodal").lambda, preset("auto").lambda);
  EXPECT_EQ(contrasts.options.lambda, preset("auto").lambda) << "given, though it is what auto starts from";
  EXPECT_LT(noted("inverted", field_error(contrasts.field, mild_bending, 3).mean), 0.3);

  const Texture own_detail(4, 7);
  const Pair relatives{same.fixed,
                       painted(box, [&](const Vec3& point) { return tissue(point) + 0.6 * own_detail(point); })};
  EXPECT_EQ(solve(relatives, preset("auto")).summary.start.value().choice, "subjects");
}

TEST(Auto, SaysWhenTheOptionsRuleOutAFarBetterStart) {
  Pair pair = brains();
  pair.moving = with_moved_header(pair.moving, Mat3::rotation({0, 0, std::numbers::pi}));
  const Summary summary = solve(pair, auto_with({{"align", "none"}})).summary;
  EXPECT_EQ(summary.alignment, Affine{});
  EXPECT_GT(summary.start.value().better_start, 1.25 * summary.start.value().agreement);
}

TEST(Auto, FindsOnlyAWeakAgreementBetweenUnrelatedVolumes) {
  const StartEvidence found =
      solve({tissue.sample(box), Texture(6, 9).sample(box)}, preset("auto")).summary.start.value();
  EXPECT_LT(found.agreement, StartEvidence::weak_agreement);
  // Which sign is the strongest depends on the processor's rounding. From this share on, the verdict is not good.
  EXPECT_GT(std::ranges::max(found.signs_of_chance()), 0.93 * found.agreement)
      << testing::PrintToString(found.signs_of_chance());
}

TEST(Auto, DecidesOnceInASeries) {
  Tracker tracker(shared_device(configuration("rows")), {tissue.sample(box), {}}, {}, {}, {});
  for (const double shift : {1.0, 2.0}) {
    const Registration frame = tracker.follow(tissue.sample(box, Affine{.offset = {-shift, 0, 0}}), [](const auto&) {});
    EXPECT_EQ(frame.options.align, shift == 1 ? Align::Affine : Align::None);
    EXPECT_EQ(frame.options.features, preset("followup").features);
    EXPECT_LT(field_error(frame.field, Affine{.offset = {shift, 0, 0}}, 4).mean, 0.1);
  }
}

TEST(Auto, StillAlignsASeriesAfterItTurnsBack) {
  const Affine quarter_turn{Mat3::rotation({0, 0, std::numbers::pi / 2})};
  const Pair pair = brains(quarter_turn);
  Tracker tracker(shared_device(configuration("rows")), {pair.fixed, {}}, {}, {}, {});
  for (int direction = 0; direction < 2; ++direction) {
    EXPECT_LT(error_in_brain(tracker.follow(pair.moving, [](const auto&) {}), quarter_turn), 0.3) << direction;
    tracker.turn_back();
  }
}

TEST(Start, ThatMirrorsIsRefinedAndCountsAsNoFold) {
  const Affine mirror{Mat3::rotation({0, 0.1, 0.1}) * Mat3::diagonal({-1, 1, 1}), {2, -1, 1}};
  Pair pair = brains(mirror);
  pair.start = Affine{Mat3::diagonal({-1, 1, 1})};
  Options options = preset("followup");
  options.warps = {{0}};
  const Summary summary = solve(pair, options).summary;
  EXPECT_LT(noted("error", mean_distance(head_grid, summary.alignment, mirror, is_deep_in_brain)), 0.2);
  EXPECT_EQ(summary.folded_voxels, 0);
  EXPECT_NEAR(summary.least_jacobian, 1, 0.05);
}

TEST(Start, StaysNearTheHeadersWithASmallMask) {
  const Affine truth{.offset = {1, -0.8, 0.5}};
  Pair pair{tissue.sample(box, truth), painted(box, [](const Vec3& point) { return std::abs(tissue(point) - 0.4); })};
  const auto is_in_mask = [](const Vec3& point) { return norm(point - Vec3(6, -5, 3)) < 4; };
  pair.fixed_mask = painted(box, is_in_mask);
  EXPECT_LT(noted("error", mean_distance(box, map_of(solve(pair, preset("multimodal")).field), truth, is_in_mask)), 1);
}

TEST(Start, IsFoundBetweenFieldsOfSpotsAQuarterApart) {
  std::mt19937 engine(3);
  const auto within = [&](double side) { return side * (std::ldexp(static_cast<double>(engine()), -32) - 0.5); };
  std::vector<Vec3> spots(150);
  for (Vec3& spot : spots) spot = {within(84), within(84), within(30)};
  const auto seen = [&](const Vec3& shift) {
    return painted(centered_grid({56, 56, 24}), [&](const Vec3& point) {
      double nearest = 100;
      for (const Vec3& spot : spots) nearest = std::min(nearest, dot(point + shift - spot, point + shift - spot));
      return std::exp(-nearest / 3);
    });
  };
  const Affine truth{.offset = {13, 12, 3}};
  Options options = preset("followup");
  options.warps = {{0}};
  const Affine found = solve({seen(truth.offset), seen({})}, options).summary.alignment;
  EXPECT_LT(noted("error", norm(found({-6, -6, 0}) - truth({-6, -6, 0}))), 0.5);
}

TEST(OneSided, ACylindersEdgeDoesNotPull) {
  const auto is_in_view = [](const Vec3& point) { return std::hypot(point[0], point[1]) < 10; };
  const auto body = [](const Vec3& point) { return std::hypot(point[0], point[1]) < 15 ? 1 + 0.3 * tissue(point) : 0; };
  const Pair pair{
      painted(head_grid, [&](const Vec3& point) { return is_in_view(point) ? body(mild_bending(point)) : 0; }),
      painted(head_grid, body)};
  Options options = preset("followup");
  const Registration result = solve(pair, options);
  EXPECT_GT(result.summary.start.value().one_sided_share[0], 0.3);
  EXPECT_EQ(result.summary.start.value().one_sided_share[1], 0);
  EXPECT_LT(noted("hidden", mean_distance(head_grid, map_of(result.field), mild_bending, is_in_view)), 0.4);
  options.one_sided = false;
  EXPECT_GT(noted("shown", mean_distance(head_grid, map_of(solve(pair, options).field), mild_bending, is_in_view)), 1);
}

TEST(OneSided, NorDoesOneThatBothVolumesOrSeveralChannelsHave) {
  const Affine shift{.offset = {1.5, 0, 0}};
  const auto cylinder = [](const Affine& map) {
    return painted(head_grid,
                   [&](const Vec3& point) { return std::hypot(point[0], point[1]) < 14 ? 1 + tissue(map(point)) : 0; });
  };
  const auto error_near_rim = [&](const Pair& pair, const Options& options = preset("auto")) {
    return mean_distance(head_grid, map_of(solve(pair, options).field), shift,
                         [](const Vec3& point) { return std::abs(std::hypot(point[0], point[1]) - 11) < 1; });
  };
  const Pair both{cylinder(shift), cylinder({})};
  EXPECT_LT(noted("shared", error_near_rim(both)),
            0.5 * noted("pinned", error_near_rim(both, auto_with({{"one_sided", "false"}}))));
  const Volume all = painted(head_grid, [](const Vec3& point) { return 1 + tissue(point); });
  const Volume mask = painted(head_grid, [](const Vec3& point) { return point[2] < 16; });
  EXPECT_LT(noted("channels", error_near_rim({.fixed = cylinder(shift),
                                              .moving = all,
                                              .fixed_mask = mask,
                                              .further_channels = {{cylinder(shift), all}}})),
            0.25);
}

TEST(OneSided, AStrippedBrainIsNotMatchedToTheScalp) {
  const auto head = [](const Vec3& point) {
    const double depth = depth_in_brain(point);
    return brain(point) + (depth < -0.08 && depth > -0.35 ? 1.5 : 0);
  };
  const Volume stripped = brains().fixed;
  const Volume whole_head = painted(head_grid, head);
  EXPECT_LT(noted("error", error_in_brain(solve({stripped, whole_head}, preset("auto")), mild_bending)), 0.4);
  EXPECT_GT(solve({whole_head, stripped}, preset("auto")).summary.start.value().one_sided_share[1], 0);
}

TEST(OneSided, SparesOutlinesThatBothVolumesHaveAndPlainShapes) {
  EXPECT_EQ(solve(brains(), preset("auto")).summary.start.value().one_sided_share, (std::array{0.0, 0.0}));
  const Grid roomy = centered_grid({56, 56, 40});
  for (const double shift : {6.0, 9.0, 12.0}) {
    const Pair apart{painted(roomy, [&](const Vec3& point) { return brain(point + Vec3(shift, 0, 0)); }),
                     painted(roomy, brain)};
    EXPECT_EQ(solve(apart, auto_with({{"warps", "0"}})).summary.start.value().one_sided_share, (std::array{0.0, 0.0}))
        << shift;
  }
  EXPECT_TRUE(find_blank(painted(head_grid, brain)));
  EXPECT_FALSE(find_blank(painted(head_grid, is_deep_in_brain)));
  EXPECT_FALSE(find_blank(tissue.sample(head_grid)));
}

}  // namespace
}  // namespace voxflow::scenes
