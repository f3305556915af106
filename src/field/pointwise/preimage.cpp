#include "field/pointwise/preimage.h"

#include <cmath>

namespace voxflow {

std::optional<Vec3> newton_preimage(const std::function<Linearised(const Vec3&)>& map, const Vec3& target, Vec3 start,
                                    double voxel) {
  const double tolerance = 1e-7 * voxel + 1e-14 * norm(target);
  Linearised here = map(start);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Vec3 residual = target - here.value;
    if (norm(residual) <= tolerance) return start;
    Vec3 step = std::abs(determinant(here.jacobian)) > 1e-9 ? inverse(here.jacobian) * residual : residual;
    // Backtracking. The shortest step is taken even if it is no better, to cross a cell's face, where the Jacobian
    // jumps.
    here = map(start + step);
    for (int halving = 0; halving < 10 && !(norm(target - here.value) < norm(residual)); ++halving) {
      step = 0.5 * step;
      here = map(start + step);
    }
    start = start + step;
  }
  return std::nullopt;
}

}  // namespace voxflow
