#pragma once

#include "solver/align/pose_scorer.h"
#include "solver/align/pose_space.h"

namespace voxflow {

struct Candidate {
  Affine pose;
  double score = 0;  ///< As PoseScore::weighted_information.
};

/// Lengths are in voxels of the scorer's level.
struct BfgsLimits {
  int evaluations;
  double first_step;
  double tolerance;  ///< Two steps in a row that are shorter than this end an ascent.
};

/// Maximises mutual information from each start, by BFGS. All advance together, so that one batch of launches scores
/// them all.
std::vector<Candidate> maximise(PoseScorer& scorer, const PoseSpace& space, std::span<const Affine> starts,
                                const BfgsLimits& limits);

}  // namespace voxflow
