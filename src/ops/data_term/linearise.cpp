#include "ops/data_term/linearise.h"

#include "ops/arguments.h"

namespace voxflow {

void linearise(Device& device, const Planes& fixed, const Planes& warped, const Planes& base,
               const Vec3& gradient_scale, const Windows& windows, const Planes& coefficients,
               const Planes& data_term) {
  device.launch({"linearise", {{"STATE", data_term.format}}}, fixed.size(),
                {fixed.layout, per_axis(gradient_scale), fixed, warped, base, windows.stride, coefficients.layout,
                 coefficients, data_term});
}

}  // namespace voxflow
