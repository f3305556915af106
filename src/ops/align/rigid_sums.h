#pragma once

#include "ops/warp.h"

namespace voxflow {

/// A shift along a grid's three axes in millimetres, and then a turn about them and the grid's centre in radians.
using RigidStep = std::array<double, 6>;

/// One side of a comparison, in floats with a mean of about zero.
struct FitImage : MaskedImage {
  Vec3 margins{};  ///< So many voxels at each border do not count.
};

struct FitReference : FitImage {
  Planes gradient{};  ///< For each millimetre along the grid's axes.
  Vec3 spacing{1, 1, 1};
};

/// The residual is gain·frame(to_frame(index)) − reference.
struct FitResidual {
  Affine to_frame;
  bool is_cubic = false;
  double gain = 1;
  double limit = 1;  ///< A residual of this size has a quarter of the weight, and larger ones soon none.
};

struct RigidSums {
  /// The step that lowers the residual most solves matrix·step = −right.
  std::array<RigidStep, 6> matrix{};
  RigidStep right{};
  double gain = 1;       ///< That gives both sides the same weighted power.
  double deviation = 0;  ///< Of the residual, weighted also by the squared gradient.
  // Without the residuals' weights:
  double correlation = 0;
  double voxels = 0;   ///< That count on both sides.
  double overlap = 0;  ///< As a share of those that count in the reference.
};

/// One launch and one read-back. The result repeats bit for bit.
RigidSums rigid_sums(Device& device, const FitReference& reference, const FitImage& frame, const FitResidual& residual);

}  // namespace voxflow
