#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "solver/registration.h"
#include "support/configurations.h"
#include "support/full_run.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

constexpr double degree = std::numbers::pi / 180;
const Texture coarse_texture(12);
const Grid cube = centered_grid({36, 40, 32});
const Affine nearby{Mat3::rotation({0.1, -0.15, 0.2}), {3, -2, 1.5}};

/// A textured ellipsoid in empty space, seen at map(x).
Volume body(const Grid& grid, const Affine& map = {}) {
  Volume volume(grid);
  for_each_voxel(grid.size, [&](const Voxel& voxel) {
    const Vec3 point = (map * grid.index_to_world())(to_point(voxel));
    const double depth = 1 - norm(Mat3::diagonal({1.0 / 15, 1.0 / 18, 1.0 / 13}) * point);
    volume.writable()[dense_index(volume.grid.size, voxel)] =
        static_cast<float>((0.3 + coarse_texture(point)) / (1 + std::exp(-20 * depth)));
  });
  return volume;
}

Pair bodies(const Affine& truth) { return {body(cube), body(cube, inverse(truth))}; }

Pair textures(const Grid& fixed, const Grid& moving, const Affine& truth) {
  return {coarse_texture.sample(fixed, truth), coarse_texture.sample(moving)};
}

Affine aligned(const Pair& pair, Align align, double margin = 0, const Configuration& on = configuration("rows")) {
  const Options options{.align = align,
                        .align_margin = margin,
                        .max_levels = 1,
                        .warps = {{0}},
                        .precision = on.format == Format::Half ? Precision::Half : Precision::Float};
  return register_pair(shared_device(on), pair, options).summary.alignment;
}

/// The greatest distance in millimetres.
double error(const Affine& found, const Affine& truth, const Grid& grid = cube) {
  return grid.finest_spacing() * field_error(field_of(grid, found), truth).greatest;
}

TEST(Alignment, RecoversRandomPosesWithinHalfAVoxel) {
  std::mt19937 random(1);
  const auto signed_unit = [&] { return std::ldexp(random(), -31) - 1; };
  for (int trial = 0; trial < (is_full_run() ? 12 : 4); ++trial) {
    const Vec3 axis{signed_unit(), signed_unit(), signed_unit()};
    const Affine truth{Mat3::rotation(30 * degree * signed_unit() / norm(axis) * axis),
                       {9 * signed_unit(), 10 * signed_unit(), 8 * signed_unit()}};
    EXPECT_LT(error(aligned(bodies(truth), trial % 2 == 0 ? Align::Rigid : Align::Affine), truth), 0.5) << trial;
  }
}

TEST(Alignment, RecoversStretchAndShearInEveryConfiguration) {
  const Affine truth = nearby * Affine{Mat3::from_columns({1.12, 0, 0}, {0.06, 0.9, 0}, {0, -0.05, 1.05})};
  // The grid's corners lie twice as far out as anything that could place them.
  const Grid around_body = centered_grid({22, 26, 18});
  for (const Configuration& on : configurations()) {
    if (on.stencils_only || (!is_full_run() && on.name != "rows" && on.name != "fused_half")) continue;
    const Affine found = aligned(bodies(truth), Align::Affine, 0, on);
    EXPECT_LT(error(found, truth, around_body), 0.5) << on.name;
    EXPECT_LT(error(found, truth), 1) << on.name;
  }
}

TEST(Alignment, RepeatsBitForBit) {
  EXPECT_EQ(aligned(bodies(nearby), Align::Affine), aligned(bodies(nearby), Align::Affine));
}

TEST(Alignment, RigidDoesNotStretch) {
  const Mat3 found = aligned(bodies({1.1 * nearby.linear}), Align::Rigid).linear;
  EXPECT_LT(error({transpose(found) * found}, {}), 1e-5);
}

TEST(Alignment, JoinsVolumesThatAreFarApartAndInOtherContrasts) {
  const Affine truth{Mat3::rotation({0, 30 * degree, 0}), {60, -80, 0}};
  Grid far = centered_grid({30, 34, 12}, {1.3, 1.3, 3}, Mat3::rotation({0.2, 0, 2}));
  far.origin = far.origin + truth.offset;
  Pair pair{body(cube), body(far, inverse(truth))};
  for (float& value : pair.moving.writable()) value = std::abs(value - 0.6F);
  EXPECT_LT(error(aligned(pair, Align::Rigid), truth), 1);
}

TEST(Alignment, FindsAPartialOverlap) {
  const Affine truth{Mat3::rotation({0, 0, 0.1}), {0, 16, 3}};
  EXPECT_LT(error(aligned(textures(cube, cube, truth), Align::Rigid), truth), 0.5);
}

TEST(Alignment, FindsASmallVolumeInALongOneAndTheReverse) {
  const Grid small = centered_grid({24, 24, 20});
  const Affine truth{Mat3::rotation({0.1, 0, 0.2}), {2, -1, 31}};
  const Pair pair = textures(small, centered_grid({32, 32, 100}), truth);
  EXPECT_LT(error(aligned(pair, Align::Rigid), truth, small), 0.5);
  EXPECT_LT(error(inverse(aligned({pair.moving, pair.fixed}, Align::Rigid)), truth, small), 0.5);
}

TEST(Alignment, KeepsAThinSlabAsThickAsItIs) {
  const Grid slab = centered_grid({48, 44, 3}, {1, 1, 2});
  const Affine truth{Mat3::rotation({0, 0, 0.3}), {4, -5, 0}};
  EXPECT_LT(error(aligned(textures(slab, slab, truth), Align::Affine), truth, slab), 0.5);
}

TEST(Alignment, MovesASingleSliceOnlyInItsPlane) {
  const Mat3 tilt = Mat3::rotation({0.4, 0.2, 0});
  const Grid slice = centered_grid({56, 48, 1}, {1, 1, 5}, tilt);
  const Affine truth = Affine{tilt} *
                       Affine{Mat3::rotation({0, 0, 0.4}) * Mat3::diagonal({1.08, 0.95, 1}), {6, -4, 0}} *
                       inverse({tilt, {}});
  const Affine found = aligned(textures(slice, slice, truth), Align::Affine);
  EXPECT_LT(error(found, truth, slice), 0.5);
  EXPECT_NEAR(dot(found(tilt * Vec3(20, -10, 1)), tilt.column(2)), 1, 1e-9);
}

TEST(Alignment, OnlyScalesWithTheSpacing) {
  const Affine usual = aligned(bodies(nearby), Align::Affine);
  // Powers of two leave rounding as it is.
  for (const double scale : {1.0 / 128, 128.0}) {
    Pair pair = bodies(nearby);
    pair.fixed.grid = pair.moving.grid = centered_grid(cube.size, {scale, scale, scale});
    const Affine found = aligned(pair, Align::Affine);
    EXPECT_LT(error({found.linear, (1 / scale) * found.offset}, usual), 1e-3) << scale;
  }
}

TEST(Alignment, FollowsOnlyWhatEitherMaskShows) {
  // The larger part of one volume has moved elsewhere.
  const Affine decoy{.offset = {-2, 3, -1}};
  const auto is_shown = [](const Vec3& point) { return point[1] > 5; };
  const Volume split = coarse_texture.sample(cube, [&](const Vec3& x) { return is_shown(x) ? nearby(x) : decoy(x); });
  Volume mask(cube);
  for_each_voxel(cube.size, [&](const Voxel& voxel) {
    mask.writable()[dense_index(mask.grid.size, voxel)] = is_shown(cube.index_to_world()(to_point(voxel))) ? 1 : 0;
  });
  const Volume whole = coarse_texture.sample(cube);
  ASSERT_GT(error(aligned({split, whole}, Align::Rigid), nearby), 5);
  EXPECT_LT(error(aligned({.fixed = split, .moving = whole, .fixed_mask = mask}, Align::Rigid), nearby), 0.5);
  EXPECT_LT(error(inverse(aligned({.fixed = whole, .moving = split, .moving_mask = mask}, Align::Rigid)), nearby), 0.5);
}

TEST(Alignment, KeepsTheHeadersUnlessItGainsTheMargin) {
  const Pair almost = bodies({.offset = {0.1, 0, 0}});
  EXPECT_GT(aligned(almost, Align::Rigid).offset[0], 0.05);
  EXPECT_EQ(aligned(almost, Align::Rigid, 0.1), Affine{});
  EXPECT_LT(error(aligned(bodies(nearby), Align::Rigid, 0.1), nearby), 0.5);
}

TEST(Alignment, OfAConstantVolumeIsThePlainStart) {
  Pair pair{body(cube), {cube, std::vector<float>(cube.voxels(), 7)}};
  pair.moving.grid.origin = cube.origin + Vec3(3, 0, 0);
  EXPECT_EQ(aligned(pair, Align::Affine), Affine{});
  pair.moving.grid.origin = cube.origin + Vec3(300, 0, 0);
  EXPECT_EQ(aligned(pair, Align::Affine), (Affine{.offset = {300, 0, 0}}));
}

TEST(Alignment, OfUnrelatedVolumesStaysPlausible) {
  for (const Size3& size : {Size3{20, 18, 16}, Size3{30, 1, 1}, Size3{2, 2, 2}}) {
    const Grid grid = centered_grid(size);
    const double growth =
        determinant(aligned({coarse_texture.sample(grid), Texture(5, 2).sample(grid)}, Align::Affine).linear);
    EXPECT_GT(growth, 1.0 / 8);
    EXPECT_LT(growth, 8);
  }
}

}  // namespace
}  // namespace voxflow
