#include "field/folds.h"

#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/field/jacobian.h"
#include "ops/warp.h"

namespace voxflow {
namespace {

constexpr double repair_below = 0.05;
// Well above what rounding the field to LPS floats can take from a determinant.
constexpr double safe_determinant = 0.005;
constexpr int passes_per_widening = 4;
constexpr int smoothing_passes = 120;
constexpr double shrink_factor = 0.9;

}  // namespace

FoldRepair repair_folds(Device& device, const Planes& field, const Vec3& spacing) {
  const Planes spare = device.lease_like(field);
  const Planes determinants = device.lease(field.size(), 1);
  for (FoldRepair repair;; ++repair.passes) {
    jacobian(device, field, Mat3::diagonal(spacing), Determinant::Least, determinants);
    const Statistics found = reduce(device, determinants);
    // Nothing can mend a field that is not finite; the caller refuses it.
    if (found.least > safe_determinant || found.not_finite > 0) return repair;

    // A fold that one voxel's smoothing cannot open needs room, so the repair widens as it goes on.
    const Planes eroded = spare.first(1);
    for (int widening = 0; widening < std::min(repair.passes, smoothing_passes) / passes_per_widening; ++widening) {
      erode(device, determinants, eroded);
      erode(device, eroded, determinants);
    }
    device.copy(field.buffer, spare.buffer, field.bytes());
    unfold(device, spare, spacing, determinants, repair_below, field);
    if (repair.passes < smoothing_passes) continue;
    combine(device, shrink_factor, field, 0, field, field);
    repair.shrunk_to *= shrink_factor;
  }
}

Regularity measure_regularity(Device& device, const Planes& field, const Grid& grid, const Box& core,
                              const Planes& determinants) {
  const auto statistics = [&] {
    if (core.size == grid.size) return reduce(device, determinants);
    const Planes inner = device.lease(core.size, 1);
    resample(device, determinants, {.offset = Vec3(core.first[0], core.first[1], core.first[2])}, {}, {}, std::nullopt,
             inner);
    return reduce(device, inner);
  };
  const Mat3 voxel = grid.index_to_world().linear;
  jacobian(device, field, voxel, Determinant::Least, determinants);
  const std::size_t folded = statistics().not_positive;
  jacobian(device, field, voxel, Determinant::Mean, determinants);
  const Statistics central = statistics();
  return {central.least, central.greatest, folded};
}

}  // namespace voxflow
