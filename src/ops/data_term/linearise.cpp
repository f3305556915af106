#include "ops/data_term/linearise.h"

#include "ops/arguments.h"

namespace voxflow {
namespace {

void launch_linearise(Device& device, const Planes& fixed, const Planes& warped, const Planes& base,
                      const Vec3& gradient_scale, const Windows& windows, const Planes& coefficients,
                      const Planes& data_term) {
  device.launch({"linearise", {{"STATE", data_term.format}}}, fixed.size(),
                {fixed.layout, per_axis(gradient_scale), fixed, warped, base, windows.stride, coefficients.layout,
                 coefficients, data_term});
}

}  // namespace

Planes linearise(Device& device, const Planes& fixed, const Planes& warped, const Planes& base,
                 const Vec3& gradient_scale, const Windows& windows, const Planes& coefficients) {
  Planes data_term = device.lease(fixed.size(), data_term_planes, base.format);
  launch_linearise(device, fixed, warped, base, gradient_scale, windows, coefficients, data_term);
  return data_term;
}

Planes linearise_standardised(Device& device, const Planes& fixed, const Planes& warped, const Planes& base,
                              const Vec3& gradient_scale, const Windows& windows, const Standardising& how) {
  // The result outlives the windows' statistics, so it has the first choice of a buffer.
  Planes data_term = device.lease(fixed.size(), data_term_planes, base.format);
  // The sums of a wider window would not fit the registers.
  constexpr int widest_radius = 3;
  const std::optional<int> radius = MarchingBlur::radius(device, windows.gaussian, widest_radius);
  if (!radius || device.tuning().schedule != Schedule::Fused) {
    const Planes coefficients = local_coefficients(device, local_moments(device, fixed, warped, windows), how);
    launch_linearise(device, fixed, warped, base, gradient_scale, windows, coefficients, data_term);
    return data_term;
  }
  const Kernel kernel{"linearise_march", {{"STATE", data_term.format}, {"RADIUS", *radius}}};
  const MarchingBlur march(device, kernel, fixed.size(), windows.gaussian);
  device.launch_groups(
      kernel, march.groups,
      {fixed.layout, march.constants, march.scales, per_axis(gradient_scale), how, fixed, warped, base, data_term});
  return data_term;
}

}  // namespace voxflow
