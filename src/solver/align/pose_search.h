#pragma once

#include "solver/align/pose_optimiser.h"

namespace voxflow {

/// Finds maps from the source's points to the target's that maximise mutual information. A score of 0 means that the
/// volumes share none.
class PoseSearch {
 public:
  /// The volumes must outlive it.
  PoseSearch(Device& device, const AlignedVolume& source, const AlignedVolume& target);

  /// The maximum near a pose, coarse to fine.
  Candidate refined(const Affine& pose, PoseSpace::Kind kind);

  // These stay on the coarsest level, and give their best first.

  /// The rigid maxima over all shifts and moderate turns.
  std::vector<Candidate> upright(std::size_t most);
  /// The maxima near the quarter turns, also at the ratio of the volumes' sizes.
  std::vector<Candidate> turned(std::size_t most);
  /// The maxima near sizes from half to double.
  std::vector<Candidate> resized(std::size_t most);

 private:
  std::vector<Candidate> scored(const std::vector<Affine>& poses);
  std::vector<Candidate> best_distinct(std::vector<Candidate> candidates, std::size_t most) const;
  std::vector<Candidate> maxima_near(const std::vector<Mat3>& linear_parts, PoseSpace::Kind kind, std::size_t most);

  const Region& source_;
  const Region& target_;
  PoseScorer scorer_;
};

}  // namespace voxflow
