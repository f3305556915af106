#pragma once

#include "solver/pose_scorer.h"
#include "solver/pose_space.h"

namespace voxflow {

struct Candidate {
  Affine pose;
  double merit = 0;
};

/// Lengths are in voxels of the scorer's level.
struct ClimbLimits {
  int evaluations;
  double first_step;
  double tolerance;  ///< Two steps in a row that are shorter than this end a climb.
};

/// Takes each start uphill by BFGS. All climb in step, so that one batch of launches scores them all.
std::vector<Candidate> climb(PoseScorer& scorer, const PoseSpace& space, std::span<const Affine> starts,
                             const ClimbLimits& limits);

}  // namespace voxflow
