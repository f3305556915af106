#pragma once

#include "ops/iterate.h"

namespace voxflow {

/// What the iterations of second-order total generalised variation (TGV) keep from warp to warp. It starts empty.
/// cl/include/tgv.cl gives the order of the planes. s and q are floats, as their steps are too small for halves.
struct TgvState {
  static constexpr int curvature_planes = 18;

  Planes dual{};            ///< p
  Planes slope{};           ///< s
  Planes curvature_dual{};  ///< q
};

/// The step size of the slope. Slopes are far smaller than displacements, and so are their steps.
double slope_step(const TvL1& problem);
/// The step size of q.
double curvature_step(const TvL1& problem, const Size3& size);

/// s ← s + τ_s·(p + div q); extrapolated ← 2s − the former s.
void slope_flow(Device& device, const TvL1& problem, const TgvState& state, const Planes& extrapolated);

/// q ← q + σ_q·E extrapolated, projected onto the ball of radius `tgv`.
void slope_rof(Device& device, const TvL1& problem, const Planes& extrapolated, const Planes& curvature_dual);

/// As iterate(), for a problem with TGV. It runs as separate kernels in every schedule.
void iterate_tgv(Device& device, const TvL1& problem, int count, const Planes& data_term, const Planes& base,
                 TgvState& state);

}  // namespace voxflow
