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

bool is_fused(const Tuning& tuning, int data_planes) {
  return tuning.schedule == Schedule::Fused && data_planes != channel_sum_planes;
}

void iterate_fused(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
                   const Unknowns& unknowns) {
  const int depth = device.tuning().fused_iterations;
  const Kernel kernel{"iterate", {{"STATE", base.format}, {"DEPTH", depth}}};
  const Shape& shape = device.shape(kernel);
  const Size3& size = base.size();
  Size3 groups{pieces(size[0], (shape.group[0] - 2 * pieces(depth, shape.lanes)) * shape.lanes),
               pieces(size[1], shape.group[1] - 2 * depth), 1};
  const int slices = device.slices_to_march(size[2], groups[0] * groups[1], 2 * depth);
  groups[2] = pieces(size[2], slices);
  // An even number of passes brings the unknowns home, and keeps the first, which reads the base, from being the last.
  const int passes = 2 * pieces(count, 2 * depth);
  auto [primal, spare_primal, dual, spare_dual] = unknowns;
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

void add_channel(Device& device, const TvL1& problem, const Planes& data_term, const Planes& base, double weight,
                 bool is_first, const Planes& sum) {
  // Pure L1 has no parabola at zero.
  const double corner = std::max(problem.huber_data, 0.01);
  device.launch({"accumulate", {{"STATE", base.format}}}, sum.size(),
                {sum.layout, float(weight * problem.lambda * problem.tau), float(corner), int{is_first}, data_term,
                 base, InOut{sum}});
}

void flow(Device& device, const TvL1& problem, const Planes& dual, const Planes& data_term, const Planes& previous,
          const Planes& primal, const Planes& extrapolated) {
  device.launch({"flow", {{"STATE", dual.format}, {"CHANNEL_SUM", data_term.components == channel_sum_planes}}},
                dual.size(),
                {dual.layout, steps_for(problem, dual.size()), dual, data_term, previous, primal, extrapolated});
}

void rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& dual) {
  device.launch({"rof", {{"STATE", dual.format}}}, dual.size(),
                {dual.layout, steps_for(problem, dual.size()), extrapolated, InOut{dual}});
}

std::array<int, 4> unknown_planes(const Tuning& tuning, int data_planes) {
  return is_fused(tuning, data_planes) ? std::array{4, 4, 8, 8} : std::array{3, 3, 9, 0};
}

void clear_dual(Device& device, const Unknowns& unknowns) {
  device.zero(unknowns.dual.buffer, unknowns.dual.bytes());
  if (unknowns.dual.components < 9) device.zero(unknowns.primal.buffer, unknowns.primal.bytes());
}

void iterate(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
             const Unknowns& unknowns) {
  if (is_fused(device.tuning(), data_term.components))
    return iterate_fused(device, problem, count, data_term, base, unknowns);
  for (int done = 0; done < count; ++done) {
    flow(device, problem, unknowns.dual, data_term, done == 0 ? base : unknowns.primal, unknowns.primal,
         unknowns.spare_primal);
    rof(device, problem, unknowns.spare_primal, unknowns.dual);
  }
  combine(device, 1, unknowns.primal, -1, base, base);
}

Energy energy(Device& device, const TvL1& problem, const Planes& primal, const Planes& data_term,
              const Planes& scratch) {
  const Planes terms = scratch.as(primal.size(), 2, Format::Float);
  device.launch({"energy", {{"STATE", primal.format}}}, primal.size(),
                {primal.layout, reciprocals(problem.spacing), float(problem.huber_data), float(problem.huber_tv),
                 primal, data_term, terms});
  const auto voxels = static_cast<double>(voxel_count(primal.size()));
  return {problem.lambda * reduce(device, terms, 0).sum / voxels, reduce(device, terms, 1).sum / voxels};
}

}  // namespace voxflow
