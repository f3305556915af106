// The Jacobian and the strain against closed forms.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/geometry/closest_affine.h"
#include "field/jacobian.h"
#include "field/measure/strain.h"
#include "support/configurations.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

/// Its axes are stored in another order than L, P, S, and one is reversed.
Grid oblique_grid(const Size3& size) {
  return centered_grid(size, {0.7, 1.1, 2.3}, Mat3::rotation({0.4, 1.3, 0.9}) * Mat3::diagonal({1, -1, 1}));
}

class Derivatives : public testing::Test {
 protected:
  using Gradient = std::function<Mat3(const Vec3&)>;

  /// `truth` is the derivative of x ↦ x + u(x). Leaves out `margin` voxels at the borders.
  void expect_closed_forms(const Field& field, const Gradient& truth, const DerivativeOptions& options = {},
                           int margin = 0) {
    const Volume jacobian = jacobian_of(device, field, {options});
    const Volume logarithm = jacobian_of(device, field, {options, true});
    const Strain green = strain_of(device, field, {options});
    const Strain small = strain_of(device, field, {options, StrainTensor::Small});
    const Size3& size = field.grid.size;
    for_each_voxel(size, [&](const Voxel& voxel) {
      for (int axis = 0; axis < 3; ++axis) {
        if (HasFailure() || voxel[axis] < margin || voxel[axis] >= size[axis] - margin) return;
      }
      const std::size_t at = dense_index(size, voxel);
      const Mat3 f = truth(field.grid.index_to_world()(to_point(voxel)));
      const Mat3 metric = transpose(f) * f;
      EXPECT_NEAR(jacobian.voxels()[at], determinant(f), tolerance);
      EXPECT_NEAR(logarithm.voxels()[at], std::log(determinant(f)), tolerance);
      for (int row = 0, entry = 0; row < 3; ++row) {
        for (int column = row; column < 3; ++column, ++entry) {
          const double identity = row == column ? 1 : 0;
          EXPECT_NEAR(green.tensor.plane(entry)[at], (metric[row][column] - identity) / 2, tolerance) << entry;
          EXPECT_NEAR(small.tensor.plane(entry)[at], (f[row][column] + f[column][row]) / 2 - identity, tolerance)
              << entry;
        }
      }
    });
  }

  static void expect_everywhere(std::span<const float> values, double truth) {
    EXPECT_TRUE(std::ranges::all_of(values, [&](float value) { return std::abs(value - truth) < tolerance; }))
        << values[0] << " against " << truth;
  }

  /// Quadratic, so that central differences are exact.
  static Vec3 bent(const Vec3& p) { return p + 0.01 * Vec3(p[1] * p[2], p[0] * p[0], p[2] * p[2] - p[0] * p[1]); }
  static Mat3 bent_gradient(const Vec3& p) {
    return Mat3{} - -0.01 * Mat3{{Vec3(0, p[2], p[1]), Vec3(2 * p[0], 0, 0), Vec3(-p[1], -p[0], 2 * p[2])}};
  }

  static constexpr double tolerance = 2e-5;
  Device& device = shared_device(configuration("rows"));
  const Grid grid = oblique_grid({13, 10, 7});
  const Grid slice = oblique_grid({13, 10, 1});
  const Affine shear{{{Vec3(1.1, 0.2, -0.05), Vec3(0.03, 0.9, 0.15), Vec3(-0.1, 0.07, 1.2)}}, {3, -2, 1}};
};

TEST_F(Derivatives, AnAffineMapIsExactUpToTheBordersWithAnyWindow) {
  for (const double window : {0.0, 2.0, 500.0})
    expect_closed_forms(field_of(grid, shear), [&](const Vec3&) { return shear.linear; }, {.window = window});
}

TEST_F(Derivatives, ACurvedMapMatches) { expect_closed_forms(field_of(grid, bent), bent_gradient, {}, 1); }

TEST_F(Derivatives, AnObliqueSliceMatches) {
  const Mat3 in_plane =
      slice.direction * Mat3{{Vec3(1.2, 0.1, 0), Vec3(-0.3, 0.8, 0), Vec3(0, 0, 1)}} * transpose(slice.direction);
  expect_closed_forms(field_of(slice, Affine{in_plane}), [&](const Vec3&) { return in_plane; }, {.window = 1});
}

TEST_F(Derivatives, TheAffinePartCanBeRemoved) {
  const Field both = field_of(grid, [&](const Vec3& point) { return shear(bent(point)); });
  expect_closed_forms(both, bent_gradient, {.removed = shear}, 1);
  const Field affine = field_of(grid, shear);
  expect_closed_forms(affine, [](const Vec3&) { return Mat3{}; }, {.removed = closest_affine(affine)});
}

TEST_F(Derivatives, ARigidRotationHasNoGreenLagrangeStrain) {
  const Affine rigid{Mat3::rotation({0.3, -0.6, 0.5}), {4, 5, -6}};
  for (const Grid& where : {grid, slice}) {
    const Field field = field_of(where, rigid);
    expect_everywhere(strain_of(device, field).magnitude.voxels(), 0);
    EXPECT_GT(strain_of(device, field, {{}, StrainTensor::Small}).magnitude.voxels()[0], 0.1);
  }
}

TEST_F(Derivatives, EqualPrincipalStrainsKeepTheirDigits) {
  const Mat3 axes = Mat3::rotation({0.5, 0.2, -0.9});
  const Strain strain =
      strain_of(device, field_of(grid, Affine{axes * Mat3::diagonal({0.9, 1.5, 0.9}) * transpose(axes)}));
  expect_everywhere(strain.principal.plane(0), 0.625);
  expect_everywhere(strain.principal.plane(1), -0.095);
  expect_everywhere(strain.principal.plane(2), -0.095);
  expect_everywhere(strain.magnitude.voxels(), norm({0.625, 0.095, 0.095}));
}

TEST_F(Derivatives, TheWindowIsAGaussianInMillimetres) {
  const Grid line = centered_grid({3, 3, 81}, {3, 2, 0.5}, grid.direction);
  const Vec3 along = line.direction.column(2);
  const Field wave =
      field_of(line, [&](const Vec3& point) { return point + 0.2 * std::sin(0.4 * dot(point, along)) * along; });
  const std::size_t middle = line.voxels() / 2;
  const double damped = 0.08 * std::exp(-0.5 * 0.8 * 0.8);
  EXPECT_NEAR(jacobian_of(device, wave, {{.window = 2}}).voxels()[middle], 1 + damped, 1e-3);
  EXPECT_NEAR(strain_of(device, wave, {{.window = 2}, StrainTensor::Small}).principal.plane(0)[middle], damped, 1e-3);
}

TEST_F(Derivatives, LittleMemoryGivesTheSameValues) {
  const Field field = field_of(centered_grid({14, 7, 90}, {1, 1.2, 1.5}), ripple({1, 1, 1}, 20));
  const Strain whole = strain_of(device, field, {{.window = 2}});
  const Volume jacobian = jacobian_of(device, field, {{.window = 2}});
  Device small({.schedule = Schedule::Rows, .max_memory = 250'000});
  const Strain split = strain_of(small, field, {{.window = 2}});
  for (int entry = 0; entry < 6; ++entry)
    EXPECT_EQ(voxels_of(split.tensor, 0, entry), voxels_of(whole.tensor, 0, entry));
  EXPECT_EQ(voxels_of(jacobian_of(small, field, {{.window = 2}})), voxels_of(jacobian));
  EXPECT_EQ(voxels_of(strain_of(small, field, {{.gauge = 8}}).magnitude),
            voxels_of(strain_of(device, field, {{.gauge = 8}}).magnitude));
}

TEST_F(Derivatives, SlicesThatDoNotFitAreCutToo) {
  const Field field = field_of(centered_grid({120, 90, 4}, {1, 1.2, 1.5}, grid.direction), ripple({1, 1, 1}, 20));
  Device small({.schedule = Schedule::Rows, .max_memory = 400'000});
  EXPECT_EQ(voxels_of(jacobian_of(small, field, {{.window = 1}})),
            voxels_of(jacobian_of(device, field, {{.window = 1}})));
  EXPECT_EQ(voxels_of(least_jacobian_of(small, field)), voxels_of(least_jacobian_of(device, field)));
}

}  // namespace
}  // namespace voxflow
