#include "ops/iterate.h"

#include <algorithm>

#include "ops/arguments.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/data_term/quadratic_form.h"
#include "ops/march.h"

namespace voxflow {
namespace {

/// Mirrors Steps in cl/include/tvl1.cl.
struct Steps {
  PerAxis primal_step;
  PerAxis dual_step;
  float dual_decay;
  float tau_lambda;
  float scaled_huber;
};

constexpr Steps standing_still{{}, {}, 1, 0, 1};

Steps steps_for(const TvL1& problem, const Size3& size) {
  const Vec3 per_spacing = difference_scales(problem, size);
  const double sigma = dual_step(problem, size);
  const double tau_lambda = problem.tau * problem.lambda;
  return {per_axis(problem.tau * per_spacing), per_axis(sigma * per_spacing), float(1 / (1 + sigma * problem.huber_tv)),
          float(tau_lambda), float(std::max(problem.huber_data / tau_lambda, 1e-12))};
}

Define kind_of(const Planes& data_term) { return {"QUADRATIC", data_term.components == QuadraticForm::planes}; }

void iterate_fused(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
                   Planes& dual) {
  const int depth = device.tuning().fused_iterations;
  const Kernel kernel{"iterate", {{"STATE", base.format}, {"DEPTH", depth}, kind_of(data_term)}};
  const Shape& shape = device.shape(kernel);
  const Size3& size = base.size();
  const MarchPlan march = plan_march(
      device.info(), shape, size,
      {(shape.group[0] - 2 * pieces(depth, shape.lanes)) * shape.lanes, shape.group[1] - 2 * depth, 2 * depth});
  // The first pass reads the base with a halo, and the last overwrites it.
  const int passes = std::max(pieces(count, depth), 2);
  Planes primal = base;
  for (int pass = 0; pass < passes; ++pass) {
    std::array<Steps, 4> steps{};
    for (int stage = 0; stage < std::ssize(steps); ++stage)
      steps[stage] = pass * depth + stage < count ? steps_for(problem, size) : standing_still;
    const bool is_last = pass + 1 == passes;
    const Planes new_dual = device.lease_like(dual);
    const Planes new_primal = is_last ? base : device.lease_like(base);
    device.launch_groups(kernel, march.groups,
                         {base.layout, steps, march.slices, int{is_last}, data_term, primal, dual,
                          is_last ? Argument(InOut{new_primal}) : Argument(new_primal), new_dual});
    primal = new_primal;
    dual = new_dual;
  }
}

}  // namespace

Vec3 difference_scales(const TvL1& problem, const Size3& size) {
  Vec3 scales;
  for (int axis = 0; axis < 3; ++axis) scales[axis] = size[axis] > 1 ? 1 / problem.spacing[axis] : 0;
  return scales;
}

double dual_step(const TvL1& problem, const Size3& size) {
  const Vec3 scales = difference_scales(problem, size);
  // The largest that converges: στ·|∇|² = 1. With TGV, p also couples to the slope.
  return (problem.tgv > 0 ? TvL1::share_of_gradient : 1) / (4 * problem.tau * std::max(dot(scales, scales), 1e-6));
}

void flow(Device& device, const TvL1& problem, const Planes& dual, const Planes& data_term, const Planes& previous,
          const Planes& primal, const Planes& extrapolated, bool is_last) {
  device.launch(
      {"flow", {{"STATE", dual.format}, kind_of(data_term)}}, dual.size(),
      {dual.layout, steps_for(problem, dual.size()), int{is_last}, dual, data_term, previous, primal, extrapolated});
}

void rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& dual, const Planes& slope) {
  device.launch({"rof", {{"STATE", dual.format}, {"TGV", static_cast<bool>(slope)}}}, dual.size(),
                {dual.layout, steps_for(problem, dual.size()), extrapolated, float(dual_step(problem, dual.size())),
                 slope, InOut{dual}});
}

void iterate(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base, Planes& dual,
             Dual afterwards) {
  if (!dual) dual = zeros(device, base.size(), 9, base.format);
  if (device.tuning().schedule == Schedule::Fused) {
    iterate_fused(device, problem, count, data_term, base, dual);
  } else {
    const Planes primal = device.lease_like(base);
    const Planes extrapolated = device.lease_like(base);
    for (int done = 0; done < count; ++done) {
      const bool is_last = done + 1 == count;
      flow(device, problem, dual, data_term, done == 0 ? base : primal, is_last ? base : primal, extrapolated, is_last);
      if (!is_last || afterwards == Dual::Kept) rof(device, problem, extrapolated, dual);
    }
  }
  if (afterwards == Dual::Dropped) dual = {};
}

Energy energy(Device& device, const TvL1& problem, const Planes& primal, const Planes& data_term) {
  const Planes terms = device.lease(primal.size(), 2);
  device.launch({"energy", {{"STATE", primal.format}}}, primal.size(),
                {primal.layout, reciprocals(problem.spacing), float(problem.huber_data), float(problem.huber_tv),
                 primal, data_term, terms});
  const auto voxels = static_cast<double>(voxel_count(primal.size()));
  return {problem.lambda * reduce(device, terms, 0).sum / voxels, reduce(device, terms, 1).sum / voxels};
}

}  // namespace voxflow
