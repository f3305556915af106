// The iterations of total generalised variation.
#include "reference/tgv.h"

#include "ops/kernel_fixture.h"
#include "ops/tgv/tgv.h"
#include "reference/tvl1.h"

namespace voxflow {
namespace {

constexpr TvL1 second_order{.spacing = {1.1, 0.7, 2.3}, .lambda = 3, .huber_tv = 0.1, .tau = 0.5, .tgv = 2.5};

/// Zero where there is no forward difference.
ExactImage as_slope(const ExactImage& image) {
  return reference::tabulate(image.size, 9, [&](const Voxel& voxel, int entry) {
    return voxel[entry / 3] + 1 < image.size[entry / 3] ? image.at(voxel, entry) : 0;
  });
}

TEST_P(FloatStencil, SlopeFlow) {
  const ExactImage dual = as_slope(noise(9, -0.5, 0.5));
  const ExactImage slope = as_slope(noise(9, -0.1, 0.1));
  const ExactImage curvature_dual = reference::symmetrised_gradient(as_slope(noise(9, -1, 1)), spacing);
  const TgvState state{stored(dual), stored(slope), stored(curvature_dual)};
  const Planes extrapolated = stored_output(9);
  slope_flow(device, second_order, state, extrapolated);
  const ExactImage pull = mix(1, dual, 1, reference::symmetrised_divergence(curvature_dual, spacing));
  EXPECT_TRUE(agrees(state.slope, mix(1, slope, slope_step(second_order), pull)));
  EXPECT_TRUE(agrees(extrapolated, mix(1, slope, 2 * slope_step(second_order), pull)));
}

// The noise leaves some voxels within the ball, and takes others beyond it.
TEST_P(FloatStencil, SlopeRof) {
  const double step = curvature_step(second_order, size);
  const ExactImage slope = as_slope(noise(9, -0.5 / step, 0.5 / step));
  const ExactImage before = reference::symmetrised_gradient(as_slope(noise(9, -0.5, 0.5)), spacing);
  const Planes dual = stored(before);
  slope_rof(device, second_order, stored(slope), dual);
  const ExactImage ascended = mix(1, before, step, reference::symmetrised_gradient(slope, spacing));
  EXPECT_TRUE(agrees(dual, reference::projected(ascended, second_order.tgv)));
}

TEST_P(FloatStencil, RofWithASlope) {
  if (voxel_count(size) == 1) return;
  const ExactImage before = as_slope(noise(9, -0.6, 0.6));
  const ExactImage extrapolated = noise(3, -1, 1);
  const ExactImage slope = as_slope(noise(9, -1, 1));
  const Planes dual = stored(before);
  rof(device, second_order, stored(extrapolated), dual, stored(slope));
  // Plain TV with a longer primal step has the same dual one.
  const reference::TvL1 plain{spacing, 1, second_order.huber_tv, 0, second_order.tau / TvL1::share_of_gradient};
  EXPECT_TRUE(agrees(dual, plain.rof(extrapolated, mix(1, before, -plain.dual_step(size), slope))));
}

// Plain total variation would flatten it, with nothing to hold it.
TEST_P(FloatStencil, TgvLeavesAnAffineFieldAlone) {
  const ExactImage base = reference::tabulate(size, 3, [](const Voxel& voxel, int component) {
    return 0.03 * voxel[component] - 0.02 * voxel[(component + 1) % 3] + 0.01 * component * voxel[2];
  });
  const Planes step = stored(base);
  TgvState state;
  iterate_tgv(device, second_order, 4, stored(ExactImage(size, 4)), step, state);
  EXPECT_TRUE(agrees(step, ExactImage(size, 3), 1e-5));
}

}  // namespace
}  // namespace voxflow
