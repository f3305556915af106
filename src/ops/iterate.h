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
};

/// A data term has the four planes that linearise() writes, or these, in float, for a sum over channels.
constexpr int channel_sum_planes = 9;

/// Adds one channel's data term, linearised around `base`, to such a sum; the first starts it.
void add_channel(Device& device, const TvL1& problem, const Planes& data_term, const Planes& base, double weight,
                 bool is_first, const Planes& sum);

// The dual variable p has nine planes: 3·axis + component.

/// y ← previous + τ·div p, thresholded against the data term; extrapolated ← 2y − previous. `previous` may be y.
void flow(Device& device, const TvL1& problem, const Planes& dual, const Planes& data_term, const Planes& previous,
          const Planes& primal, const Planes& extrapolated);

/// p ← (p + σ∇extrapolated) / (1 + σ·huber_tv), projected onto the unit ball.
void rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& dual);

/// Room for the iterations, in a layout of their own. `primal` and `dual` keep p from one call to the next; the spares
/// are free in between.
struct Unknowns {
  Planes primal;
  Planes spare_primal;
  Planes dual;
  Planes spare_dual;
};

/// How many planes each of those needs, in their order, for a data term of this many.
std::array<int, 4> unknown_planes(const Tuning& tuning, int data_planes);

void clear_dual(Device& device, const Unknowns& unknowns);

/// Runs `count` >= 1 iterations of flow and rof from y = base, and replaces the base by the step y − base.
void iterate(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
             const Unknowns& unknowns);

/// Means over the voxels; the energy is their sum.
struct Energy {
  double data = 0;
  double smoothness = 0;
};

/// `scratch` holds two float planes.
Energy energy(Device& device, const TvL1& problem, const Planes& primal, const Planes& data_term,
              const Planes& scratch);

}  // namespace voxflow
