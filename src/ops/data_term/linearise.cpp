#include "ops/data_term/linearise.h"

#include "ops/arguments.h"

namespace voxflow {

Planes linearise(Device& device, const Planes& fixed, const Planes& warped, const Planes& base,
                 const Vec3& gradient_scale, const Windows& windows, const Planes& coefficients) {
  Planes data_term = device.lease(fixed.size(), data_term_planes, base.format);
  device.launch({"linearise", {{"STATE", data_term.format}}}, fixed.size(),
                {fixed.layout, per_axis(gradient_scale), fixed, warped, base, windows.stride, coefficients.layout,
                 coefficients, data_term});
  return data_term;
}

}  // namespace voxflow
