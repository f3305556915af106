#include "ops/data_term/windows.h"

#include <algorithm>
#include <cmath>

#include "ops/basic/reduce.h"

namespace voxflow {

Windows::Windows(const Size3& volume, const Gaussian& window, int widest_stride)
    : Cells(volume, window, widest_stride) {
  // A single pass is as wide along each axis as along the widest.
  if (widest_stride > 1 && window.widest >= 2 * least_cells_in_sigma) gaussian.widest = INFINITY;
}

Planes local_moments(Device& device, const Planes& fixed, const Planes& warped, const Windows& windows) {
  Planes cells = device.lease(windows.size, Windows::moment_planes);
  device.launch({"moments", {{"STATE", fixed.format}}}, windows.size,
                {cells.layout, windows.stride, fixed.layout, fixed, warped, cells});
  Planes moments = device.lease_like(cells);
  blur(device, std::move(cells), windows.gaussian, moments);
  return moments;
}

Planes detrend(Device& device, const Planes& fixed, const Planes& warped, const Gaussian& window) {
  Planes detrended = device.lease_like(fixed);
  const Planes moments = local_moments(device, fixed, warped, {fixed.size(), window, 1});
  device.launch({"detrend", {{"STATE", fixed.format}}}, fixed.size(),
                {fixed.layout, moments, fixed, InOut{warped.first(1)}, detrended});
  return detrended;
}

Planes local_coefficients(Device& device, const Planes& moments, const Standardising& how) {
  Planes coefficients = device.lease(moments.size(), Windows::coefficient_planes);
  device.launch({"coefficients"}, moments.size(), {moments.layout, how, moments, coefficients});
  return coefficients;
}

Similarity local_similarity(Device& device, const Planes& moments, double eps) {
  const Planes shares = device.lease(moments.size(), 3);
  device.launch({"correlation"}, moments.size(), {moments.layout, float(eps * eps), moments, shares});
  const double weight = reduce(device, shares, 0).sum;
  if (weight <= 0) return {};
  return {std::clamp(reduce(device, shares, 1).sum / weight, -1.0, 1.0),
          std::min(reduce(device, shares, 2).sum / weight, 1.0), weight};
}

}  // namespace voxflow
