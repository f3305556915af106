#include "ops/iterate.h"

#include <algorithm>

#include "ops/arguments.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"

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
  Vec3 per_spacing;
  for (int axis = 0; axis < 3; ++axis) per_spacing[axis] = size[axis] > 1 ? 1 / problem.spacing[axis] : 0;
  // The largest dual step that converges: στ·|∇|² = 1.
  const double sigma = 1 / (4 * problem.tau * std::max(dot(per_spacing, per_spacing), 1e-6));
  const double tau_lambda = problem.tau * problem.lambda;
  return {per_axis(problem.tau * per_spacing), per_axis(sigma * per_spacing), float(1 / (1 + sigma * problem.huber_tv)),
          float(tau_lambda), float(std::max(problem.huber_data / tau_lambda, 1e-12))};
}

void iterate_fused(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
                   DualVariable& kept) {
  if (!kept.dual) kept = {zeros(device, base.size(), 8, base.format), zeros(device, base.size(), 4, base.format)};
  const int depth = device.tuning().fused_iterations;
  const Kernel kernel{"iterate",
                      {{"STATE", base.format}, {"DEPTH", depth}, {"QUADRATIC", data_term.components == form_planes}}};
  const Shape& shape = device.shape(kernel);
  const Size3& size = base.size();
  Size3 groups{pieces(size[0], (shape.group[0] - 2 * pieces(depth, shape.lanes)) * shape.lanes),
               pieces(size[1], shape.group[1] - 2 * depth), 1};
  const int slices = device.slices_to_march(size[2], groups[0] * groups[1], 2 * depth);
  groups[2] = pieces(size[2], slices);
  // An even number of passes brings the unknowns home, and keeps the first, which reads the base, from being the last.
  const int passes = 2 * pieces(count, 2 * depth);
  auto [dual, primal] = kept;
  Planes spare_dual = device.lease_like(dual);
  Planes spare_primal = device.lease_like(primal);
  for (int pass = 0; pass < passes; ++pass) {
    std::array<Steps, 4> steps{};
    for (int stage = 0; stage < std::ssize(steps); ++stage)
      steps[stage] = pass * depth + stage < count ? steps_for(problem, size) : standing_still;
    const Planes step = pass + 1 == passes ? base : Planes{};
    device.launch_groups(kernel, groups,
                         {base.layout, steps, slices, data_term, primal, dual, pass == 0 ? base : Planes{}, InOut{step},
                          spare_primal, spare_dual});
    std::swap(primal, spare_primal);
    std::swap(dual, spare_dual);
  }
}

}  // namespace

void add_to_form(Device& device, const TvL1& problem, const Planes& data_term, const Planes& base, double weight,
                 Planes& form) {
  const bool is_first = !form;
  if (is_first) form = device.lease(base.size(), form_planes);
  // Pure L1 has no parabola at zero.
  const double corner = std::max(problem.huber_data, 0.01);
  device.launch({"accumulate", {{"STATE", base.format}}}, form.size(),
                {form.layout, float(weight * problem.lambda * problem.tau), float(corner), int{is_first}, data_term,
                 base, InOut{form}});
}

Planes proximal_map(Device& device, const Planes& form, Format format) {
  Planes map = device.lease(form.size(), form_planes, format);
  device.launch({"proximal_map", {{"STATE", map.format}}}, form.size(), {form.layout, form, map});
  return map;
}

void flow(Device& device, const TvL1& problem, const Planes& dual, const Planes& data_term, const Planes& previous,
          const Planes& primal, const Planes& extrapolated) {
  device.launch({"flow", {{"STATE", dual.format}, {"QUADRATIC", data_term.components == form_planes}}}, dual.size(),
                {dual.layout, steps_for(problem, dual.size()), dual, data_term, previous, primal, extrapolated});
}

void rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& dual) {
  device.launch({"rof", {{"STATE", dual.format}}}, dual.size(),
                {dual.layout, steps_for(problem, dual.size()), extrapolated, InOut{dual}});
}

void iterate(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
             DualVariable& kept) {
  if (device.tuning().schedule == Schedule::Fused) return iterate_fused(device, problem, count, data_term, base, kept);
  if (!kept.dual) kept.dual = zeros(device, base.size(), 9, base.format);
  const Planes primal = device.lease_like(base);
  const Planes extrapolated = device.lease_like(base);
  for (int done = 0; done < count; ++done) {
    flow(device, problem, kept.dual, data_term, done == 0 ? base : primal, primal, extrapolated);
    rof(device, problem, extrapolated, kept.dual);
  }
  combine(device, 1, primal, -1, base, base);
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
