#include "ops/guide/pull.h"

#include <algorithm>

#include "ops/basic/reduce.h"

namespace voxflow {
namespace {

/// Valid until the device's scratch is asked for again.
template <typename Value>
Buffer in_scratch(Device& device, const std::vector<Value>& values) {
  Buffer buffer = device.scratch((values.size() + 1) * sizeof(Value));
  if (!values.empty()) device.write(buffer, std::as_bytes(std::span(values)));
  return buffer;
}

Pull leased_pull(Device& device, const Size3& size) { return {device.lease(size, 3), device.lease(size, 1)}; }

}  // namespace

void add_pull(Device& device, const Pull& pull, double stiffness, QuadraticForm& form) {
  const auto [base, residual_cost, residual, earlier, sums, maps] = form.next_term();
  device.launch(
      {"add_pull", {{"STATE", base.format}}}, base.size(),
      {base.layout, float(stiffness), pull.way, pull.weight, base, residual_cost, residual, earlier, sums, maps});
}

double pull_energy(Device& device, const Pull& pull) {
  const Planes energies = device.lease_like(pull.weight);
  device.launch({"pull_energy"}, energies.size(), {energies.layout, pull.way, pull.weight, energies});
  return reduce(device, energies).sum / static_cast<double>(voxel_count(energies.size()));
}

Pull pull_of_points(Device& device, const Size3& size, std::vector<PointPull> points, const Vec3& radius) {
  std::ranges::stable_sort(points, {}, [](const PointPull& point) { return point.position[2]; });
  Pull pull = leased_pull(device, size);
  device.launch({"pull_of_points"}, size,
                {pull.way.layout, per_axis(radius), static_cast<int>(points.size()), in_scratch(device, points),
                 pull.way, pull.weight},
                points.size() + 64);
  return pull;
}

Pull pull_of_bodies(Device& device, const Planes& bodies, const std::vector<BodyMotion>& motions, const Planes& field,
                    const Vec3& free_axes) {
  Pull pull = leased_pull(device, field.size());
  device.launch({"pull_of_bodies"}, field.size(),
                {field.layout, per_axis(free_axes), in_scratch(device, motions), bodies, field, pull.way, pull.weight});
  return pull;
}

}  // namespace voxflow
