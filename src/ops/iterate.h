#pragma once

#include "device/device.h"

namespace voxflow {

/// Σ huber(|∇y|, huber_tv) + lambda·huber(|r + g·y|, huber_data), and the primal step size for minimising it.
struct TvL1 {
  Vec3 spacing{1, 1, 1};
  double lambda = 1;
  double huber_tv = 0;
  double huber_data = 0;
  double tau = 1;
  /// If above 0, the first term is the least huber(|∇y − s|, huber_tv) + tgv·|E s| over all slopes s.
  double tgv = 0;

  /// With TGV, the share of the bound on the step sizes that goes to ∇y.
  static constexpr double share_of_gradient = 0.9;
};

/// 1/h, or 0 along an axis of one voxel.
Vec3 difference_scales(const TvL1& problem, const Size3& size);
/// The step size σ of p.
double dual_step(const TvL1& problem, const Size3& size);

// A data term has the four planes that linearise() writes, or is the proximal map of a QuadraticForm. The dual variable
// p has nine planes: 3·axis + component.

/// y ← previous + τ·div p, thresholded against the data term; extrapolated ← 2y − previous. `previous` may be y.
/// If it `is_last`, `primal` holds the base, and gets y − base.
void flow(Device& device, const TvL1& problem, const Planes& dual, const Planes& data_term, const Planes& previous,
          const Planes& primal, const Planes& extrapolated, bool is_last = false);

/// p ← (p + σ(∇extrapolated − slope)) / (1 + σ·huber_tv), projected onto the unit ball. Only TGV has a slope.
void rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& dual, const Planes& slope = {});

/// Whether a further call of iterate() will go on with p.
enum class Dual { Kept, Dropped };

/// Runs `count` >= 1 iterations of flow and rof from y = base, and replaces the base by the step y − base. `dual` takes
/// p from one call to the next, in a layout of the schedule's own; it starts empty, as zero.
void iterate(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base, Planes& dual,
             Dual afterwards = Dual::Kept);

/// Means over the voxels; the energy is their sum.
struct Energy {
  double data = 0;
  double smoothness = 0;
};

Energy energy(Device& device, const TvL1& problem, const Planes& primal, const Planes& data_term);

}  // namespace voxflow
