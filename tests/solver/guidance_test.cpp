#include "solver/guide/bodies.h"
#include "solver/guide/guided_start.h"
#include "solver/guide/label_regions.h"
#include "solver/guide/point_fit.h"
#include "solver/options/presets.h"
#include "solver/scenes.h"

namespace voxflow::scenes {
namespace {

const Grid guided_box = centered_grid({28, 26, 22}, {1, 1.1, 1.4}, Mat3::rotation({0, 0.1, 1.7}));
constexpr Affine swelling{{{Vec3{1.08, 0, 0}, Vec3{0, 1.05, 0}, Vec3{0, 0, 1.04}}}};

Named<LandmarkPairs> landmarks_under(const PointMap& truth) {
  LandmarkPairs pairs{{{-8, -7, -9}, {7.3, -6, 5}, {6, 8.5, -4.2}, {-7, 5, 8.6}, {0.4, 0.2, 0.7}}, {}};
  for (const Vec3& point : pairs.fixed) pairs.moving.push_back(truth(point));
  return {pairs, "landmarks"};
}

double worst_landmark(const Field& field, const LandmarkPairs& pairs) {
  const PointMap found = map_of(field);
  double worst = 0;
  for (std::size_t i = 0; i < pairs.fixed.size(); ++i) {
    if (is_placed(pairs.fixed[i])) worst = std::max(worst, norm(found(pairs.fixed[i]) - pairs.moving[i]));
  }
  return worst;
}

/// Cubes of 7 mm, each with a number of its own, as `map` sees them.
Named<LabelMap> cubes(const Grid& grid, const PointMap& map = Affine{}) {
  const auto number = [&](const Vec3& point) {
    const Vec3 at = map(point);
    return 1e5 + std::floor(at[0] / 7) + 100 * std::floor(at[1] / 7) + 1e4 * std::floor(at[2] / 7);
  };
  return {to_label_map(painted(grid, number), "cubes"), "cubes"};
}

Named<Volume> ball(const Grid& grid, const Vec3& middle, double radius) {
  return {painted(grid, [&](const Vec3& point) { return norm(point - middle) < radius; }), "ball"};
}

/// How far the field is from the closest rigid motion within the mask, in millimetres.
double bending_within(const Field& field, const Volume& mask) {
  const PointMap found = map_of(field);
  LandmarkPairs pairs;
  for_each_voxel(mask.grid.size, [&](const Voxel& voxel) {
    if (mask.voxels()[dense_index(mask.grid.size, voxel)] == 0) return;
    pairs.fixed.push_back(mask.grid.index_to_world()(to_point(voxel)));
    pairs.moving.push_back(found(pairs.fixed.back()));
  });
  return distance_left(pairs, fit_to_points(pairs, FitKind::Rigid));
}

/// The mean distance of the Jacobian determinant from 1.
double swelling_within(const Registration& result, const Volume& mask) {
  double sum = 0;
  double voxels = 0;
  for (std::size_t at = 0; at < mask.voxels().size(); ++at) {
    sum += mask.voxels()[at] * std::abs(result.jacobian->voxels()[at] - 1);
    voxels += mask.voxels()[at];
  }
  return sum / voxels;
}

TEST(PointFit, FindsATurnFromThreePointsAndNeverMirrors) {
  const Affine truth{1.5 * Mat3::rotation({2, -1, 1.5}), {30, -4, 8}};
  LandmarkPairs pairs = landmarks_under(truth);
  EXPECT_NEAR(determinant(fit_to_points(pairs, FitKind::Rigid).linear), 1, 1e-9);
  pairs.fixed.resize(3);
  pairs.moving.resize(3);
  EXPECT_LT(distance_left(landmarks_under(truth), fit_to_points(pairs, FitKind::Similarity)), 1e-3);

  // The best rotation for a flat set that is mirrored through its own plane is none.
  const LandmarkPairs mirrored{{{9, 0, 1}, {-9, 0, 1}, {0, 6, -1}, {0, -6, -1}},
                               {{9, 0, -1}, {-9, 0, -1}, {0, 6, 1}, {0, -6, 1}}};
  EXPECT_NEAR(distance_left(mirrored, fit_to_points(mirrored, FitKind::Rigid)), 2, 1e-6);
  const LandmarkPairs on_a_line{{{0, 0, 0}, {4, 4, 0}}, {{1, 0, 0}, {5, 4, 0}}};
  EXPECT_LT(degrees_of_turn(fit_to_points(on_a_line, FitKind::Rigid).linear), 0.01);
}

TEST(Guidance, LandmarksAreMetAgainstTheImagesWithEveryPreset) {
  Pair pair = tissue_pair(Affine{}, guided_box, guided_box);
  pair.guidance.landmarks = landmarks_under(ripple({1, -0.8, 0.7}, 30));
  pair.guidance.landmarks->fixed[1] = pair.guidance.landmarks->moving[1] = unplaced_point;
  for (const Preset& each : presets()) {
    const Registration result = solve(pair, each.options);
    EXPECT_LT(noted(each.options.preset, worst_landmark(result.field, *pair.guidance.landmarks)), 0.05);
    EXPECT_EQ(result.summary.folded_voxels, 0) << each.options.preset;
  }
}

TEST(Guidance, LandmarksGiveAStartThatNoSearchLooksFor) {
  const Affine pose{Mat3::rotation({0.5, 0.2, 0.6}), {200, -3, 2}};
  Grid elsewhere = box;
  elsewhere.origin[0] += 200;
  Pair pair = tissue_pair(pose, centered_grid({18, 18, 20}), elsewhere);
  EXPECT_THROW(solve(pair), NoOverlap);
  pair.guidance.landmarks = landmarks_under(pose);
  EXPECT_LT(noted("motion", field_error(solve(pair).field, pose).mean), 0.1);
  EXPECT_LT(noted("auto", field_error(solve(pair, preset("auto")).field, pose).mean), 0.2);
  pair.guidance.gives_start = false;
  EXPECT_THROW(solve(pair), NoOverlap);
}

TEST(Guidance, LandmarksAlongALineOnlyShiftAnAlignment) {
  const Affine turned{Mat3::rotation({0, 0, 1.5})};
  Pair pair = tissue_pair(Affine{}, guided_box, guided_box);
  LandmarkPairs pairs{{{-9, 0, 0}, {0, 1, 0}, {9, 0, 0}}, {}};
  for (const Vec3& point : pairs.fixed) pairs.moving.push_back(turned(point) + Vec3(0, 0, 5));
  pair.guidance.landmarks = {pairs, "landmarks"};
  const GuidedStart guided(pair, {});
  EXPECT_FALSE(guided.knows_turn());
  const Affine shifted = guided.instead_of(turned).value_or(Affine{});
  EXPECT_LT(distance_left(pairs, shifted), 1e-9);
  EXPECT_EQ(shifted.linear, turned.linear);
  EXPECT_FALSE(guided.instead_of(shifted));
}

TEST(Guidance, ManyLabelsFindWhatTheImagesCannotShow) {
  const Volume blank = painted(guided_box, [](const Vec3&) { return 1; });
  Pair pair{blank, blank};
  // A face that runs along the voxels could show its place only to the nearest voxel.
  const Affine askew{Mat3::rotation({0.2, 0.3, 0.4})};
  pair.guidance.labels = std::make_shared<const LabelMaps>(
      LabelMaps{cubes(box, [&](const Vec3& point) { return askew(bending(point)); }), cubes(guided_box, askew)});
  pair.guidance.gives_start = false;
  ASSERT_GT((*pair.guidance.labels)[1].ids.size(), 100);
  EXPECT_GT(field_error(Field(guided_box), bending, 4).mean, 1);
  EXPECT_LT(noted("error", field_error(solve(pair).field, bending, 4).mean), 0.35);
}

TEST(Guidance, LabelsThatTouchGetDifferentColoursAndUnsharedOnesNone) {
  const LabelMaps maps{cubes(box), cubes(centered_grid({36, 33, 12}))};
  const auto [fixed, moving] = label_colours(maps, 12);
  for (std::size_t index = 1; index < maps[0].ids.size(); ++index) {
    const std::int64_t id = maps[0].ids[index];
    EXPECT_EQ(fixed[index], moving[maps[1].index_of(id)]);
    EXPECT_EQ(fixed[index] > 0, maps[1].index_of(id) > 0);
    for (const int step : {1, 100, 10000})
      EXPECT_TRUE(fixed[index] == 0 || fixed[index] != fixed[maps[0].index_of(id + step)]);
  }
}

TEST(Guidance, BodiesArePartedByGapsAndByValues) {
  const Bodies bodies = find_bodies(Volume(Grid{{9, 2, 1}}, {1, 0, 2, 2, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(bodies.points.size(), 1 + 3);
  EXPECT_EQ(voxels_of(bodies.numbers), (std::vector<float>{1, 2, 2, 2, 2, 0, 0, 3, 3, 1, 1, 2, 2, 0, 0, 0, 0, 3}));
}

TEST(Guidance, EachRigidBodyMovesOnItsOwnThoughTheAlignmentStretches) {
  Pair pair = tissue_pair([](const Vec3& point) { return swelling(bending(point)); }, guided_box);
  pair.start = swelling;
  const std::array balls{ball(guided_box, {-6, -3, -6}, 4.5), ball(guided_box, {6, 4, 6}, 4.5)};
  const Field plain = solve(pair).field;
  pair.guidance.rigid_mask = balls[0];
  std::ranges::transform(balls[0].voxels(), balls[1].voxels(), pair.guidance.rigid_mask->writable().begin(),
                         std::plus());
  const Registration result = solve(pair, {}, {.jacobian = true, .energies = true});
  for (const Volume& body : balls) {
    EXPECT_GT(bending_within(plain, body), 0.15);
    EXPECT_LT(bending_within(result.field, body), 1e-3);
    EXPECT_LT(swelling_within(result, body), 1e-3);
  }
  EXPECT_GT(bending_within(result.field, *pair.guidance.rigid_mask), 0.5);
  EXPECT_LT(noted("change", field_error(result.field, plain).mean), 0.2);
  EXPECT_EQ(result.summary.folded_voxels, 0);
}

TEST(Guidance, IncompressibleTissueKeepsItsVolumeButMayShear) {
  Pair pair = tissue_pair(Affine{swelling.linear * Mat3::diagonal({1.1, 1 / 1.1, 1})}, guided_box);
  const Named<Volume> mask = ball(guided_box, {}, 7);
  EXPECT_GT(swelling_within(solve(pair, {}, {.jacobian = true}), mask), 0.15);
  pair.guidance.incompressible_mask = mask;
  const Registration result = solve(pair, {}, {.jacobian = true});
  EXPECT_LT(noted("swelling", swelling_within(result, mask)), 0.005);
  EXPECT_GT(noted("shear", bending_within(result.field, mask)), 0.25);
}

Pair with_all_guidance(const Grid& grid) {
  Pair pair = tissue_pair(bending, grid, grid);
  pair.guidance = {
      landmarks_under(bending), std::make_shared<const LabelMaps>(LabelMaps{cubes(grid, bending), cubes(grid)}),
      Named<Volume>{
          painted(grid,
                  [](const Vec3& at) { return std::hypot(at[1] - 9, at[2] - 3) < 2 && std::abs(at[0] + 30) < 16; }),
          "rod"},
      ball(grid, {25, 0, 0}, 9)};
  return pair;
}

TEST(Guidance, InBlocksGivesWhatTheWholeJobDoes) {
  const Pair pair = with_all_guidance(centered_grid({230, 24, 22}));
  const Options options{.max_levels = 2, .warps = {{3}}, .precision = Precision::Float};
  const Registration unsplit = solve(pair, options);
  DeviceOptions limited = configuration("rows").options;
  limited.max_memory = unsplit.summary.peak_device_bytes * 2 / 3;
  Device device(limited);
  const Registration split = register_pair(device, pair, options);
  EXPECT_GT(split.summary.blocks, 1);
  EXPECT_LE(split.summary.peak_device_bytes, *limited.max_memory);
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).mean), 0.01);
  EXPECT_LT(noted("rod", bending_within(split.field, *pair.guidance.rigid_mask)), 1e-3);
  EXPECT_LT(noted("landmarks", worst_landmark(split.field, *pair.guidance.landmarks)), 0.05);
}

TEST(Guidance, MovesNothingAlongAnAxisThatHoldsStill) {
  const Field field = solve(with_all_guidance(centered_grid({70, 24, 20})), {.axes = {true, true, false}}).field;
  EXPECT_EQ(voxels_of(Volume(field, 0, 2)), std::vector<float>(field.grid.voxels()));
  EXPECT_GT(field_error(field, Affine{}).mean, 0.5);
}

}  // namespace
}  // namespace voxflow::scenes
