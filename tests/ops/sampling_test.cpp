// Filters and interpolation.
#include "reference/sampling.h"

#include <cmath>

#include "ops/image/blur.h"
#include "ops/image/pyramid.h"
#include "ops/kernel_fixture.h"
#include "ops/warp.h"

namespace voxflow {
namespace {

// A float holds a position of 64 voxels to 4e-6, and noise changes by its whole range from one voxel to the next.
constexpr double position_rounding = 5e-5;

/// Stretches one volume over another, askew and a little too far, so that some samples fall outside on each side.
Affine askew(const Size3& from, const Size3& to) {
  const auto to_unit_cube = [](const Size3& size) {
    const Mat3 scale = inverse(Mat3::diagonal(to_point(size)));
    return Affine{scale, -1 * (scale * Grid{size}.center())};
  };
  return inverse(to_unit_cube(to)) * Affine{1.07 * Mat3::rotation({0.1, -0.2, 0.15})} * to_unit_cube(from);
}

Size3 shrunk(Size3 size, const Vec3& ratio) {
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = std::max(static_cast<int>(size[axis] / ratio[axis]), std::min(size[axis], 2));
  }
  return size;
}

constexpr std::array<Vec3, 3> ratios{{{2, 1.5, 1}, {1, 2, 1.3}, {7, 5, 4}}};
constexpr std::array<Size3, 3> source_sizes{{{21, 10, 6}, {2, 5, 1}, {1, 1, 3}}};

TEST_P(AnyStencil, Blur) {
  const ExactImage image = noise(2, -1, 1);
  // The widest reach past several tiles, and past the volume.
  for (const Vec3& sigma : {Vec3(0.6, 1.3, 2.58), Vec3(14, 0, 0.3), Vec3(0, 7.5, 4), Vec3(2, 2, 0)}) {
    const Planes target = stored_output(2);
    blur(device, stored(image), sigma, target);
    EXPECT_TRUE(agrees(target, reference::blur(image, sigma)));
  }
}

// A sigma with a known bound takes the schedules Fused and Tiles through their single-pass kernel. Each bound is
// another build.
TEST_P(AnyStencil, BlurWithABoundedSigma) {
  const ExactImage image = noise(3, -1, 1);
  const Planes target = stored_output(3);
  blur(device, stored(image), {2.58, {1, 1.4, 3}}, target);
  EXPECT_TRUE(agrees(target, reference::blur(image, {2.58, 2.58 / 1.4, 2.58 / 3})));
}

TEST_P(AnyStencil, SubtractBlurred) {
  const ExactImage image = noise(3, -1, 1);
  const ExactImage blurred = reference::blur(image, {0.7 / 1.3, 0.7 / 2, 0.7});
  for (const double share : {0.0, 0.6}) {
    const Planes target = subtract_blurred(device, floats(image), share, {0.7, {1.3, 2, 1}}, format);
    EXPECT_TRUE(agrees(target, mix(1, image, -share, blurred)));
  }
}

TEST_P(AnyKernel, ReduceResolution) {
  const ExactImage image = noise(2, 0, 1);
  for (const Vec3& ratio : ratios) {
    const Planes target = reduce_resolution(device, stored(image), shrunk(size, ratio));
    EXPECT_TRUE(agrees(target, reference::reduce_resolution(image, target.size())));
  }
}

TEST_P(FloatKernel, RaiseResolution) {
  for (const Vec3& ratio : ratios) {
    const ExactImage image = noise(shrunk(size, ratio), 3, -2, 2);
    const Planes target = raise_resolution(device, floats(image), size);
    EXPECT_TRUE(agrees(target, reference::raise_resolution(image, size)));
  }
}

// Deep tiles stage the moving voxels if the alignment is upright. Some vectors stay within the halo, and some leave it.
TEST_P(AnyStencil, WarpNearItsOwnPlace) {
  const ExactImage field = noise(3, -1.2, 1.2);
  const ExactImage moving = noise({40, 12, 9}, 1, 0, 1);
  const Affine shift{.offset = {1.3, -0.2, 0.6}};
  const ExactImage expected =
      reference::warp(field, spacing, shift, moving, ExactImage(moving.size, 1, 1), ExactImage(size, 1, 1));
  EXPECT_TRUE(agrees(warp(device, floats(field), spacing, shift, {stored(moving)}, {}), expected, position_rounding));
}

TEST_P(AnyKernel, Warp) {
  const ExactImage field = noise(3, -0.4, 0.4);
  // A coarse level's masks overshoot, as Catmull-Rom made them.
  const ExactImage fixed_mask = noise(1, -0.2, 1.2);
  for (const Size3& moving_size : source_sizes) {
    const ExactImage moving = noise(moving_size, 1, 0, 1);
    const ExactImage moving_mask = noise(moving_size, 1, -0.4, 1.4);
    const Affine to_moving = askew(size, moving_size);

    const Planes masked =
        warp(device, floats(field), spacing, to_moving, {stored(moving), stored(moving_mask)}, stored(fixed_mask));
    EXPECT_TRUE(
        agrees(masked, reference::warp(field, spacing, to_moving, moving, moving_mask, fixed_mask), position_rounding));

    const ExactImage with_context = reference::warp(field, spacing, to_moving, moving, moving_mask, fixed_mask);
    const Planes without_context =
        warp(device, floats(field), spacing, to_moving, {stored(moving), stored(moving_mask)}, stored(fixed_mask),
             MaskContext::Dropped);
    EXPECT_TRUE(agrees(without_context,
                       reference::tabulate(size, 2,
                                           [&](const Voxel& voxel, int plane) {
                                             return plane == 0 ? with_context.at(voxel)
                                                               : std::max(4 * with_context.at(voxel, 1) - 3, 0.0);
                                           }),
                       4 * position_rounding));

    const Planes plain = warp(device, floats(field), spacing, to_moving, {stored(moving)}, {});
    EXPECT_TRUE(agrees(
        plain,
        reference::warp(field, spacing, to_moving, moving, ExactImage(moving_size, 1, 1), ExactImage(size, 1, 1)),
        position_rounding));
  }
}

TEST_P(FloatKernel, Resample) {
  const ExactImage field = noise(3, -1, 1);
  const Mat3 of_vector = Mat3::diagonal({0.9, 0.4, 0.3}) * Mat3::rotation({1, 0.5, -0.3});
  for (const Size3& source_size : source_sizes) {
    ExactImage source = noise(source_size, 2, -1, 1);
    for (std::size_t i = 17; i < source.values.size(); i += 97) source.values[i] = i % 2 == 0 ? NAN : INFINITY;
    const Affine to_source = askew(size, source_size);
    for (const bool has_field : {true, false}) {
      const Planes target = float_output(2);
      resample(device, floats(source), to_source, has_field ? floats(field) : Planes{}, of_vector, -7, target);
      EXPECT_TRUE(agrees(target,
                         reference::resample(source, to_source, has_field ? field : ExactImage(size, 3), of_vector, -7),
                         position_rounding));
    }
  }
}

TEST_P(AnyKernel, Compose) {
  const ExactImage field = noise(3, -1, 1);
  for (const ExactImage& step : {noise(3, -2, 2), ExactImage(size, 3)}) {
    for (const double cap : {1.7, double{INFINITY}}) {
      const ExactImage capped = reference::capped(step, cap);
      const Planes composed = float_output(3);
      compose(device, stored(step), cap, floats(field), spacing, composed);
      EXPECT_TRUE(agrees(composed, reference::compose(capped, field, spacing), position_rounding));

      const Planes sum = float_output(3);
      add_step(device, stored(step), cap, floats(field), sum);
      EXPECT_TRUE(agrees(sum, mix(1, capped, 1, field)));
    }
  }
}

}  // namespace
}  // namespace voxflow
