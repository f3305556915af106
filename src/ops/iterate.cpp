#include "ops/iterate.h"

#include <algorithm>

#include "ops/arguments.h"
#include "ops/arithmetic.h"
#include "ops/reduce.h"

namespace voxflow {
namespace {

/// Mirrors Steps in cl/include/tvl1.cl.
struct Steps {
  PerAxis primal_step;
  PerAxis dual_step;
  float dual_decay;
  float reach;
  float softness;
};

Steps steps_for(const TvL1& problem, const Size3& size) {
  Vec3 per_spacing;
  for (int axis = 0; axis < 3; ++axis) per_spacing[axis] = size[axis] > 1 ? 1 / problem.spacing[axis] : 0;
  // The largest dual step that converges: στ·|∇|² = 1.
  const double sigma = 1 / (4 * problem.tau * std::max(dot(per_spacing, per_spacing), 1e-6));
  const double reach = problem.tau * problem.lambda;
  return {per_axis(problem.tau * per_spacing), per_axis(sigma * per_spacing), float(1 / (1 + sigma * problem.huber_tv)),
          float(reach), float(std::max(problem.huber_data / reach, 1e-12))};
}

void iterate_fused(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
                   Unknowns& unknowns) {
  const int depth = device.tuning().fused_iterations;
  const Kernel kernel{"iterate", {{"STATE", base.format}, {"DEPTH", depth}}};
  const Shape& shape = device.shape(kernel);
  const Size3& size = base.size();
  Size3 groups{pieces(size[0], (shape.group[0] - 2 * pieces(depth, shape.lanes)) * shape.lanes),
               pieces(size[1], shape.group[1] - 2 * depth), 1};
  const int slices = device.slices_to_march(size[2], groups[0] * groups[1], 2 * depth);
  groups[2] = pieces(size[2], slices);
  auto& [primal, spare_primal, dual, spare_dual] = unknowns;
  for (int done = 0; done < count; done += depth) {
    device.launch_groups(
        kernel, groups,
        {base.layout, steps_for(problem, size), count - done, slices, data_term, done == 0 ? base : primal, dual,
         done + depth >= count ? base : Planes{}, spare_primal, spare_dual});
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

void iterate(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
             Unknowns& unknowns) {
  if (device.tuning().schedule == Schedule::Fused && data_term.components != channel_sum_planes)
    return iterate_fused(device, problem, count, data_term, base, unknowns);
  for (int done = 0; done < count; ++done) {
    flow(device, problem, unknowns.dual, data_term, done == 0 ? base : unknowns.primal, unknowns.primal,
         unknowns.spare_primal);
    rof(device, problem, unknowns.spare_primal, unknowns.dual);
  }
  combine(device, 1, unknowns.primal, -1, base, unknowns.primal);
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
