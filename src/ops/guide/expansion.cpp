#include "ops/guide/expansion.h"

#include <numbers>

#include "ops/basic/arithmetic.h"
#include "ops/field/strain.h"
#include "ops/image/blur.h"

namespace voxflow {

Planes dilatation(Device& device, const Planes& determinants, double scale, const Planes& mask) {
  Planes target = device.lease_like(determinants);
  device.launch({"dilatation"}, target.size(), {target.layout, float(scale), determinants, mask, target});
  return target;
}

// The inverse of −Δ is the integral of the heat kernel over all times t = σ²/2. This takes one sample for each octave
// of σ, and the unblurred values stand for the shortest times.
Planes way_against(Device& device, const Planes& dilatation, const Vec3& spacing, const Vec3& free_axes) {
  const Planes potential = device.lease_like(dilatation);
  combine(device, 0.25, dilatation, 0, dilatation, potential);
  for (const double sigma : {1, 2, 4, 8}) {
    const Planes blurred = device.lease_like(dilatation);
    blur(device, dilatation, Vec3(sigma / spacing[0], sigma / spacing[1], sigma / spacing[2]), blurred);
    combine(device, 1, potential, std::numbers::ln2 * sigma * sigma, blurred, potential);
  }
  Planes way = device.lease(dilatation.size(), 3);
  world_gradient(device, potential, 0, Mat3::diagonal(free_axes) * inverse(Mat3::diagonal(spacing)), way);
  return way;
}

}  // namespace voxflow
