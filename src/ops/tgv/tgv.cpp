#include "ops/tgv/tgv.h"

#include <algorithm>

#include "ops/arguments.h"
#include "ops/basic/arithmetic.h"

namespace voxflow {
namespace {

/// A steeper gradient of the field so far is more likely a jump than a strain.
constexpr double steepest = 0.15;
/// Of the field's step size.
constexpr double slope_step_share = 0.02;

/// Mirrored in cl/include/tgv.cl.
struct SlopeSteps {
  SlopeSteps(const TvL1& problem, const Size3& size)
      : primal_step(float(slope_step(problem))),
        dual_step(float(curvature_step(problem, size))),
        per_spacing(per_axis(difference_scales(problem, size))),
        alpha(float(problem.tgv)) {}

  float primal_step;
  float dual_step;
  PerAxis per_spacing;
  float alpha;
};

/// The gradient of y, cut to the steepest length.
Planes initial_slope(Device& device, const TvL1& problem, const Planes& y) {
  // From zero, rof gives σ∇y cut to a length of 1.
  TvL1 clipping{.spacing = problem.spacing};
  clipping.tau = dual_step(clipping, y.size()) * steepest;
  const Planes clipped = zeros(device, y.size(), 9, y.format);
  rof(device, clipping, y, clipped);
  Planes slope = device.lease(y.size(), 9);
  combine(device, steepest, clipped, 0, clipped, slope);
  return slope;
}

}  // namespace

double slope_step(const TvL1& problem) { return slope_step_share * problem.tau; }

double curvature_step(const TvL1& problem, const Size3& size) {
  // With θ as the gradient's share, |∇y − s|² ≤ |∇y|²/θ + |s|²/(1 − θ), and |E|² ≤ |∇|². So the iteration converges if
  // τ_s·(σ/(1 − θ) + σ_q·|∇|²) ≤ 1.
  constexpr double share = TvL1::share_of_gradient;
  const double sigma = dual_step(problem, size);
  const double per_squared_norm = sigma * problem.tau / share;
  return std::max(1 / slope_step(problem) - sigma / (1 - share), 0.0) * per_squared_norm;
}

void slope_flow(Device& device, const TvL1& problem, const TgvState& state, const Planes& extrapolated) {
  const auto& [dual, slope, curvature_dual] = state;
  device.launch({"slope_flow", {{"STATE", dual.format}}}, slope.size(),
                {slope.layout, SlopeSteps(problem, slope.size()), dual, curvature_dual, InOut{slope}, extrapolated});
}

void slope_rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& curvature_dual) {
  device.launch({"slope_rof"}, extrapolated.size(),
                {extrapolated.layout, SlopeSteps(problem, extrapolated.size()), extrapolated, InOut{curvature_dual}});
}

void iterate_tgv(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
                 TgvState& state) {
  if (!state.slope) {
    state = {zeros(device, base.size(), 9, base.format), initial_slope(device, problem, base),
             zeros(device, base.size(), TgvState::curvature_planes)};
  }
  const Planes primal = device.lease_like(base);
  const Planes extrapolated = device.lease_like(base);
  const Planes extrapolated_slope = device.lease_like(state.slope);
  for (int done = 0; done < count; ++done) {
    const bool is_last = done + 1 == count;
    flow(device, problem, state.dual, data_term, done == 0 ? base : primal, is_last ? base : primal, extrapolated,
         is_last);
    slope_flow(device, problem, state, extrapolated_slope);
    rof(device, problem, extrapolated, state.dual, extrapolated_slope);
    slope_rof(device, problem, extrapolated_slope, state.curvature_dual);
  }
}

}  // namespace voxflow
