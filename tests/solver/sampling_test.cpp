// A result depends on the scene, and not on how it was sampled.
#include <numbers>
#include <random>

#include "solver/options/presets.h"
#include "solver/pyramid/levels.h"
#include "solver/scenes.h"

namespace voxflow::scenes {
namespace {

const Grid scan_grid = centered_grid({30, 27, 24}, {1, 1, 1.2});

Volume with_noise(Volume volume, double deviation, unsigned seed) {
  std::mt19937 engine(seed);
  for (float& value : volume.writable())
    value += static_cast<float>(std::sqrt(12.0) * deviation * (std::ldexp(static_cast<double>(engine()), -32) - 0.5));
  return volume;
}

/// Like real scans, they differ a little in every voxel.
Pair scanned_pair(const Grid& grid = scan_grid) {
  return {with_noise(tissue.sample(grid, bending), 0.02, 1), with_noise(tissue.sample(grid), 0.02, 2)};
}

double tent(double distance) { return std::max(1 - std::abs(distance), 0.0); }

double keys_cubic(double distance) {
  const double d = std::abs(distance);
  return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

/// With the same corner voxels.
Volume upsampled(Volume volume, const Size3& size, double (*kernel)(double) = tent) {
  for (int axis = 0; axis < 3; ++axis) {
    const Grid old = volume.grid;
    const double step = (old.size[axis] - 1.0) / (size[axis] - 1);
    Grid grid = old;
    grid.size[axis] = size[axis];
    grid.spacing[axis] *= step;
    Volume finer(grid);
    const std::span<float> target = finer.writable();
    const std::span<const float> source = volume.voxels();
    for_each_voxel(grid.size, [&](const Voxel& voxel) {
      const double place = voxel[axis] * step;
      double sum = 0;
      for (int tap = static_cast<int>(place) - 1; tap <= static_cast<int>(place) + 2; ++tap) {
        Voxel from = voxel;
        from[axis] = std::clamp(tap, 0, old.size[axis] - 1);
        sum += kernel(place - tap) * source[dense_index(old.size, from)];
      }
      target[dense_index(grid.size, voxel)] = static_cast<float>(sum);
    });
    volume = finer;
  }
  return volume;
}

Pair upsampled(const Pair& pair, const Size3& size, double (*kernel)(double) = tent) {
  return {upsampled(pair.fixed, size, kernel), upsampled(pair.moving, size, kernel)};
}

const Size3 doubled{59, 53, 47};

double distance_between(const Grid& grid, const PointMap& first, const PointMap& second) {
  return mean_distance(grid, first, second, [](const Vec3&) { return true; });
}

TEST(Upsampling, IsFoundAlongEachAxis) {
  const Pair pair = scanned_pair();
  for (const auto kernel : {tent, keys_cubic}) {
    for (const Size3& size : {Size3{45, 54, 24}, Size3{30, 35, 128}}) {
      const auto [fixed, moving] = native_grids(upsampled(pair, size, kernel), {});
      EXPECT_EQ(fixed.size, scan_grid.size);
      EXPECT_EQ(moving.size, scan_grid.size);
    }
  }
}

TEST(Upsampling, IsFoundInOneVolumeAloneAndInAnyOrderOfAxes) {
  const Pair pair = scanned_pair(centered_grid({30, 27, 24}, {1, 1, 1}, Mat3::rotation({2.2, 2.2, 0})));
  const Grid native = canonical(pair.fixed.grid);
  EXPECT_EQ(native_grids({upsampled(pair.fixed, {60, 27, 40}), pair.moving}, {}).fixed.size, native.size);
  EXPECT_EQ(native_grids({pair.fixed, upsampled(pair.moving, {60, 27, 40})}, {}).moving.size, native.size);
}

TEST(Upsampling, IsNotSeenInSmoothOrRegularScenes) {
  const Volume noise = with_noise(Volume(box), 0.1, 3);
  const std::vector<Volume> volumes{
      noise,
      Volume(box),
      Texture(12).sample(box),
      painted(box, [](const Vec3& p) { return norm(p) < 11; }),
      painted(box, [](const Vec3& p) { return std::exp(-dot(p, p) / 90); }),
      painted(box, [](const Vec3& p) { return std::sin(0.4 * p[0]) * std::sin(0.55 * p[1]) * std::sin(0.8 * p[2]); }),
      painted(box, [](const Vec3& p) { return tissue(p) * (1 + std::cos(1.3 * p[0])) * (1 + std::cos(p[1])); })};
  for (const Volume& volume : volumes)
    EXPECT_EQ(native_grids({volume, volume}, {}).fixed.size, box.size) << &volume - volumes.data();
}

TEST(Upsampling, IsLeftWhereTheOtherVolumeShowsThatTheSceneIsSmooth) {
  const Volume fixed = upsampled(scanned_pair().fixed, doubled);
  EXPECT_EQ(native_grids({fixed, tissue.sample(fixed.grid)}, {}).fixed.size, doubled);
  EXPECT_EQ(native_grids({fixed, with_noise(tissue.sample(fixed.grid), 0.05, 4)}, {}).fixed.size, scan_grid.size);
}

TEST(Upsampling, IsUndoneInBothOfTwoUnlikeGrids) {
  const Volume fixed = upsampled(scanned_pair().fixed, doubled);
  const Volume moving =
      upsampled(with_noise(tissue.sample(fixed.grid), 0.02, 5), {2 * doubled[0], 2 * doubled[1], 2 * doubled[2]});
  EXPECT_EQ(native_grids({fixed, moving}, {}).fixed.size, scan_grid.size);
}

TEST(Upsampling, LeavesTheFieldAsItWas) {
  const Pair pair = scanned_pair();
  const Pair finer = upsampled(pair, doubled);
  const Registration plain = solve(pair);
  const Registration result = solve(finer, {}, {.warped = true, .jacobian = true, .inverse = true});
  EXPECT_EQ(result.summary.levels, plain.summary.levels);
  for (const Grid& grid : {result.field.grid, result.warped->grid, result.jacobian->grid, result.inverse->grid})
    EXPECT_EQ(grid, finer.fixed.grid);
  EXPECT_EQ(result.summary.folded_voxels, 0);
  EXPECT_LT(noted("mm", distance_between(scan_grid, map_of(result.field), map_of(plain.field))), 0.001);
  EXPECT_EQ(native_grids(finer, {.undo_upsampling = false}).fixed.size, doubled);
  EXPECT_EQ(native_grids(finer, preset("classic")).fixed.size, doubled);
}

TEST(Upsampling, KeepsTheDetailOfAnInitialField) {
  Pair pair = upsampled(scanned_pair(), doubled);
  const Field start = field_of(pair.fixed.grid, ripple({0.1, 0.1, 0.1}, 2.3));
  pair.start = start;
  const Registration result = solve(pair, {.warps = {{0}}});
  EXPECT_EQ(result.summary.levels.back(), scan_grid.size);
  EXPECT_LT(field_error(result.field, start).greatest, 0.001);
}

/// Means of five slices.
Volume in_thick_slices(const Volume& thin) {
  Grid grid = thin.grid;
  grid.origin = grid.index_to_world()({0, 0, 2});
  grid.size[2] /= 5;
  grid.spacing[2] *= 5;
  Volume thick(grid);
  for_each_voxel(thin.grid.size, [&](const Voxel& voxel) {
    thick.writable()[dense_index(grid.size, {voxel[0], voxel[1], voxel[2] / 5})] +=
        thin.voxels()[dense_index(thin.grid.size, voxel)] / 5;
  });
  return thick;
}

/// Of the motion that is found beside the true map, with and without the matching.
double share_of_false_motion(Pair pair, const Affine& truth = {}) {
  pair.start = truth;
  Options options = preset("followup");
  const double matched = field_error(solve(pair, options).field, truth, 3).mean;
  options.match_sharpness = false;
  return matched / field_error(solve(pair, options).field, truth, 3).mean;
}

TEST(Sharpness, OfThickSlicesIsNotTakenForMotion) {
  const Volume thin = tissue.sample(centered_grid({24, 22, 45}));
  Volume thick = in_thick_slices(thin);
  EXPECT_LT(noted("moving", share_of_false_motion({thin, thick})), 0.6);
  EXPECT_LT(noted("fixed", share_of_false_motion({thick, thin})), 0.6);

  const Mat3 turn = Mat3::rotation({std::numbers::pi / 2, 0, 0});
  thick.grid = {thick.grid.size, 2 * thick.grid.spacing, 2 * turn * thick.grid.origin, turn};
  EXPECT_LT(noted("turned", share_of_false_motion({thin, thick}, {2 * turn})), 0.6);
}

TEST(Sharpness, IsLeftAloneBetweenLikeSlicesThatAreTilted) {
  const Pair pair = tissue_pair(bending, centered_grid({30, 28, 8}, {1, 1, 5}),
                                centered_grid({30, 28, 8}, {1, 1, 5}, Mat3::rotation({0.15, 0, 0})));
  EXPECT_EQ(field_error(solve(pair).field, solve(pair, {.match_sharpness = false}).field).greatest, 0);
}

TEST(Blocks, UndoUpsamplingAndMatchSharpnessAsTheWholeJobDoes) {
  const Pair thin = scanned_pair(centered_grid({24, 200, 30}));
  const Pair pair{upsampled(thin.fixed, {36, 300, 45}), in_thick_slices(thin.moving)};
  const Options brief{.max_levels = 2, .warps = {{2}}, .precision = Precision::Float};
  const Registration unsplit = solve(pair, brief);
  DeviceOptions limited = configuration("rows").options;
  limited.max_memory = unsplit.summary.peak_device_bytes / 4;
  Device device(limited);
  const Registration split = register_pair(device, pair, brief);
  EXPECT_GT(split.summary.blocks, 1);
  EXPECT_EQ(split.summary.levels.back(), thin.fixed.grid.size);
  EXPECT_LT(noted("field", field_error(split.field, unsplit.field).greatest), 0.01);
}

TEST(Levels, OfALongAndNarrowVolumeFindALargeShift) {
  const Grid rod = centered_grid({14, 13, 150});
  const Texture coarse(9);
  const Affine shift{.offset = {0, 0, 7}};
  const Field field = solve({coarse.sample(rod, shift), coarse.sample(rod)}).field;
  const auto is_shared = [](const Vec3& point) { return point[2] < 60; };
  EXPECT_LT(noted("mm", mean_distance(rod, map_of(field), shift, is_shared)), 0.3);
}

TEST(Outliers, DoNotChangeTheFieldElsewhere) {
  const Texture organs(12);
  const Pair pair{organs.sample(box, bending), organs.sample(box)};
  const auto is_hot = [](const Vec3& point) { return norm(point - Vec3(13, 12, 10)) < 3.3; };
  const auto is_far = [](const Vec3& point) { return point[0] < 0; };
  const PointMap clean = map_of(solve(pair).field);
  for (const double value : {1e5, -1e5}) {
    const Pair spoilt{painted(box, [&](const Vec3& p) { return is_hot(p) ? value : organs(bending(p)); }),
                      painted(box, [&](const Vec3& p) { return is_hot(bending(p)) ? 7 * value : organs(p); })};
    EXPECT_LT(noted("mm", mean_distance(box, map_of(solve(spoilt).field), clean, is_far)), 0.05) << value;
  }
}

TEST(Outliers, AreTheSignalOnANoisyOrEvenBackground) {
  const auto spots = [](const Vec3& point) {
    double sum = 0;
    for (const Vec3& center : {Vec3(-9, 7, 3), Vec3(8, -6, -7), Vec3(2, 9, 8)})
      sum += 1000 * std::exp(-dot(point - center, point - center) / 2);
    return sum;
  };
  const Affine shift{.offset = {0.6, -0.4, 0.3}};
  for (const double noise : {0, 1}) {
    const Pair pair{with_noise(painted(box, [&](const Vec3& p) { return spots(shift(p)); }), noise, 1),
                    with_noise(painted(box, spots), noise, 2)};
    const auto is_spot = [&](const Vec3& point) { return spots(point) > 100; };
    EXPECT_LT(noted("mm", mean_distance(box, map_of(solve(pair).field), shift, is_spot)), 0.1) << noise;
  }
}

}  // namespace
}  // namespace voxflow::scenes
