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

/// Of a 3×3 quadratic form, in float, and of its proximal map.
constexpr int form_planes = 9;

/// Adds a residual, linearised around `base`, to such a form. An empty form is started.
void add_to_form(Device& device, const TvL1& problem, const Planes& data_term, const Planes& base, double weight,
                 Planes& form);

/// The form's proximal step, solved once for all iterations.
Planes proximal_map(Device& device, const Planes& form, Format format);

// A data term has the four planes that linearise() writes, or is such a map. The dual variable p has nine planes:
// 3·axis + component.

/// y ← previous + τ·div p, thresholded against the data term; extrapolated ← 2y − previous. `previous` may be y.
void flow(Device& device, const TvL1& problem, const Planes& dual, const Planes& data_term, const Planes& previous,
          const Planes& primal, const Planes& extrapolated);

/// p ← (p + σ∇extrapolated) / (1 + σ·huber_tv), projected onto the unit ball.
void rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& dual);

/// The dual variable from one call of iterate() to the next, in a layout of its own. It starts empty, as zero.
struct DualVariable {
  Planes dual{};
  Planes primal{};  ///< The fused kernel keeps the ninth plane of p here.
};

/// Runs `count` >= 1 iterations of flow and rof from y = base, and replaces the base by the step y − base.
void iterate(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
             DualVariable& kept);

/// Means over the voxels; the energy is their sum.
struct Energy {
  double data = 0;
  double smoothness = 0;
};

Energy energy(Device& device, const TvL1& problem, const Planes& primal, const Planes& data_term);

}  // namespace voxflow
