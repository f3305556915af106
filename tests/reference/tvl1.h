#pragma once

#include "reference/image.h"

namespace voxflow::reference {

/// Minimises Σ huber(|∇y|, huber_tv) + λ·huber(|r + g·y|, huber_data). A data term holds g, then r.
struct TvL1 {
  Vec3 spacing;
  double lambda;
  double huber_tv;
  double huber_data;
  double tau;

  /// σ = 1 / (4τ·Σ 1/h²), over the axes that have a derivative.
  double dual_step(const Size3& size) const;

  /// The new y. The dual variable's entry 3·axis + component must be zero at that axis's last voxel.
  Image flow(const Image& dual, const Image& data_term, const Image& previous) const;
  /// The new dual variable.
  Image rof(const Image& extrapolated, const Image& dual) const;

  // Means over the voxels.
  double data_energy(const Image& primal, const Image& data_term) const;
  double smoothness_energy(const Image& primal) const;
};

}  // namespace voxflow::reference
