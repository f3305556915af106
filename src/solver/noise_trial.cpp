#include "solver/noise_trial.h"

#include "field/apply.h"
#include "solver/held_observer.h"
#include "solver/pyramid/canonical_voxels.h"

namespace voxflow {
namespace {

/// Heavy noise keeps it under 0.5, but a solver that chases the noise adds a little.
constexpr double least_shared_detail = 0.65;

/// The correlation of the differences between neighbouring voxels.
double shared_detail(const Volume& fixed, const Volume& warped) {
  constexpr int sites = 4096;
  const std::array<CanonicalVoxels, 2> volumes{CanonicalVoxels(fixed), CanonicalVoxels(warped)};
  double product = 0;
  std::array<double, 2> powers{};
  for (int site = 0; site < sites; ++site) {
    const Size3 voxel = volumes[0].scattered(site);
    for (int axis = 0; axis < 3; ++axis) {
      Size3 before = voxel;
      if (--before[axis] < 0) continue;
      const double one = volumes[0].at(voxel) - volumes[0].at(before);
      const double other = volumes[1].at(voxel) - volumes[1].at(before);
      if (!std::isfinite(one + other)) continue;
      product += one * other;
      powers = {powers[0] + one * one, powers[1] + other * other};
    }
  }
  return std::abs(product) / std::sqrt(powers[0] * powers[1]);
}

}  // namespace

std::optional<Registration> unless_detail_is_noise(Device& device, const Pair& pair, const Observer& observer,
                                                   const std::function<Registration(const Observer&)>& solve) {
  HeldObserver attempt(observer, 0);
  Registration plain = solve(attempt.held());
  const Applied warped =
      apply_chain(device, {plain.field}, pair.moving, pair.fixed.grid, {Interpolation::Cubic, {}, NAN});
  if (!(shared_detail(pair.fixed, Volume(warped.image)) >= least_shared_detail)) return std::nullopt;
  attempt.release();
  if (observer.progress) observer.progress(1);
  return plain;
}

}  // namespace voxflow
