#include "ops/align/rigid_sums.h"

#include <cmath>

#include "ops/kernel_fixture.h"
#include "reference/sampling.h"

namespace voxflow {
namespace {

double weight_by_depth(const Size3& size, const Vec3& margins, const Vec3& position) {
  double weight = 1;
  for (int axis = 0; axis < 3; ++axis)
    weight *= std::clamp(std::min(position[axis], size[axis] - 1 - position[axis]) - margins[axis] + 1, 0.0, 1.0);
  return weight;
}

TEST_P(FloatKernel, RigidSums) {
  const Size3 frame_size{size[0] + 2, size[1] + 1, size[2] + 1};
  const ExactImage still = noise(1, -1, 1);
  const ExactImage gradient = noise(3, -1, 1);
  const ExactImage frame = noise(frame_size, 1, -1, 1);
  const std::array masks{noise(1, 0.6, 1), noise(frame_size, 1, 0.6, 1)};
  const Affine to_frame{Mat3::rotation({0.02, -0.01, 0.03}), {1.3, 0.4, 0.7}};
  const Vec3 margins{0.5, 0.25, 0};
  const Vec3 frame_margins{1.5, 0, 0.5};
  const ExactImage cubic = reference::warp(ExactImage(size, 3), spacing, to_frame, frame, ExactImage(frame_size, 1, 1),
                                           ExactImage(size, 1, 1));
  for (const bool is_plain : {false, true}) {
    const FitResidual how{to_frame, is_plain, 1.2, 0.8};
    RigidSums expected;
    std::array<double, 7> sums{};
    for_each_voxel(size, [&](const Voxel& at) {
      const Vec3 index(at[0], at[1], at[2]);
      const Vec3 position = to_frame(index);
      const double offered = weight_by_depth(size, margins, index) * (is_plain ? 1 : 2 * masks[0].at(at) - 1);
      const double shared = offered * weight_by_depth(frame_size, frame_margins, position) *
                            (is_plain ? 1 : 2 * reference::trilinear(masks[1], position) - 1);
      const double f = still.at(at);
      const double m = is_plain ? cubic.at(at) : reference::trilinear(frame, position);
      const double residual = how.gain * m - f;
      const double weight = shared / std::pow(1 + std::pow(residual / how.limit, 2), 2);
      const Vec3 g = gradient.vector(at);
      const Vec3 turn = cross(Mat3::diagonal(spacing) * (index - Grid{size}.center()), g);
      const RigidStep slope{g[0], g[1], g[2], turn[0], turn[1], turn[2]};
      for (int row = 0; row < 6; ++row) {
        for (int column = 0; column < 6; ++column) expected.matrix[row][column] += weight * slope[row] * slope[column];
        expected.right[row] += weight * slope[row] * residual;
      }
      const std::array terms{weight * f * f, weight * m * m, weight * dot(g, g) * residual * residual,
                             shared * f * f, shared * m * m, shared * f * m,
                             offered};
      std::ranges::transform(sums, terms, sums.begin(), std::plus{});
      expected.voxels += shared;
    });

    const FitReference fixed{
        {{floats(still), is_plain ? Planes() : floats(masks[0])}, margins}, floats(gradient), spacing};
    const FitImage moving{{floats(frame), is_plain ? Planes() : floats(masks[1])}, frame_margins};
    const RigidSums found = rigid_sums(device, fixed, moving, how);
    const auto& matrix = expected.matrix;
    constexpr double tolerance = 1e-4;
    for (int row = 0; row < 6; ++row) {
      for (int column = 0; column < 6; ++column) {
        EXPECT_NEAR(found.matrix[row][column], matrix[row][column],
                    tolerance * std::sqrt(matrix[row][row] * matrix[column][column]));
      }
      EXPECT_NEAR(found.right[row], expected.right[row], tolerance * std::sqrt(matrix[row][row] * expected.voxels));
    }
    EXPECT_NEAR(found.gain, std::sqrt(sums[0] / sums[1]), tolerance * found.gain);
    EXPECT_NEAR(found.deviation, std::sqrt(sums[2] / (matrix[0][0] + matrix[1][1] + matrix[2][2])), tolerance);
    EXPECT_NEAR(found.correlation, sums[5] / std::sqrt(sums[3] * sums[4]), tolerance);
    EXPECT_NEAR(found.voxels, expected.voxels, tolerance * expected.voxels);
    EXPECT_NEAR(found.overlap, expected.voxels / sums[6], tolerance);
    EXPECT_EQ(rigid_sums(device, fixed, moving, how).right, found.right);
  }
}

}  // namespace
}  // namespace voxflow
