// The kernels that mask a channel, and that sum the data terms of several.
#include <cmath>

#include "ops/data_term/quadratic_form.h"
#include "ops/image/intensity.h"
#include "ops/iterate.h"
#include "ops/kernel_fixture.h"
#include "reference/tvl1.h"

namespace voxflow {
namespace {

constexpr TvL1 channel_problem{.spacing = {1.1, 0.7, 2.3}, .lambda = 3, .huber_data = 0.4, .tau = 0.6};

/// τλ·weight·huber(r + g·y) as a parabola through y = base, no stiffer than 100: its matrix and its linear part.
std::pair<Mat3, Vec3> parabola_at(const Voxel& voxel, const ExactImage& data_term, const ExactImage& base,
                                  double weight) {
  const Vec3 gradient = data_term.vector(voxel);
  const double offset = data_term.at(voxel, 3);
  const double residual = std::abs(offset + dot(gradient, base.vector(voxel)));
  const double curvature =
      std::min(weight * channel_problem.lambda * channel_problem.tau / std::max(residual, channel_problem.huber_data),
               100 / dot(gradient, gradient));
  return {curvature * Mat3::from_columns(gradient[0] * gradient, gradient[1] * gradient, gradient[2] * gradient),
          curvature * offset * gradient};
}

TEST_P(FloatKernel, Exclude) {
  const Size3 mask_size{9, 6, 5};
  ExactImage mask = noise(mask_size, 1, -1, 1);
  for (std::size_t i = 1; i < mask.values.size(); i += 3) mask.values[i] = i % 2 == 0 ? 0 : NAN;
  // No position lies near the face between two voxels, where rounding would decide.
  const Affine to_mask{Mat3::from_columns({0.25, 0.125, 0}, {-0.5, 0.25, 0.125}, {0, -0.25, 0.5}), {0.06, 0.3, -0.2}};
  const ExactImage values = noise(1, -1, 1);
  const Planes planes = floats(values);
  exclude(device, floats(mask), to_mask, planes);
  EXPECT_TRUE(agrees(planes, reference::tabulate(size, 1, [&](const Voxel& voxel, int) -> double {
                       Voxel nearest{};
                       for (int axis = 0; axis < 3; ++axis) {
                         nearest[axis] = static_cast<int>(std::lround(to_mask(to_point(voxel))[axis]));
                         if (nearest[axis] < 0 || nearest[axis] >= mask_size[axis]) return NAN;
                       }
                       return std::abs(mask.at(nearest)) > 0 ? values.at(voxel) : NAN;
                     })));
}

TEST_P(AnyStencil, AccumulateAndFlowWithAChannelSum) {
  const ExactImage base = noise(3, -1, 1);
  const std::array terms{noise(4, -1, 1), noise(4, -1, 1), noise(4, -1, 1)};
  const std::array weights{0.3, 25.0, 1.0};
  QuadraticForm form(device, stored(base), 3);
  for (int i = 0; i < 3; ++i) {
    form.add_residual(stored(terms[i]), {float(weights[i] * channel_problem.lambda * channel_problem.tau),
                                         float(channel_problem.huber_data)});
  }

  const ExactImage random_dual = noise(9, -0.5, 0.5);
  const ExactImage dual = reference::tabulate(size, 9, [&](const Voxel& voxel, int entry) {
    return voxel[entry / 3] + 1 < size[entry / 3] ? random_dual.at(voxel, entry) : 0;
  });
  const ExactImage previous = noise(3, -1, 1);
  const auto& [voxel_spacing, lambda, huber_tv, huber_data, tau, tgv] = channel_problem;
  const ExactImage without_data =
      reference::TvL1{voxel_spacing, lambda, huber_tv, huber_data, tau}.flow(dual, ExactImage(size, 4), previous);
  const ExactImage expected = reference::tabulate(size, 3, [&](const Voxel& voxel, int component) {
    Mat3 matrix;
    Vec3 right = without_data.vector(voxel);
    for (int i = 0; i < 3; ++i) {
      const auto [quadratic, linear] = parabola_at(voxel, terms[i], base, weights[i]);
      matrix = matrix + quadratic;
      right = right - linear;
    }
    return (inverse(matrix) * right)[component];
  });

  const Planes& map = form.proximal_map();
  const Planes primal = stored_output(3);
  const Planes extrapolated = stored_output(3);
  flow(device, channel_problem, stored(dual), map, stored(previous), primal, extrapolated);
  // Cramer's rule loses the square of the stiffness.
  constexpr double solve_rounding = 1e-3;
  EXPECT_TRUE(agrees(primal, expected, solve_rounding));
  EXPECT_TRUE(agrees(extrapolated, mix(2, expected, -1, previous), 2 * solve_rounding));

  // One iteration from a dual variable of zero is the map alone, in the fused kernel too.
  const Planes step = stored(previous);
  Planes fresh;
  iterate(device, channel_problem, 1, map, step, fresh);
  flow(device, channel_problem, stored(ExactImage(size, 9)), map, stored(previous), primal, extrapolated);
  EXPECT_TRUE(agrees(step, mix(1, from_device(device, primal), -1, previous), solve_rounding));
}

}  // namespace
}  // namespace voxflow
