#pragma once

#include "field/measure/label_map.h"
#include "field/measure/ties.h"

namespace voxflow {

/// A weighted vote among label maps on one grid. It keeps them as runs of equal voxels, which take little room.
class LabelVote {
 public:
  void add(const LabelMap& labels, double weight);

  /// As int64. The background votes as any label does, and labels that tie share those voxels equally.
  Image result() const;

 private:
  struct Run {
    std::int64_t id;
    std::size_t end;
  };

  Tally tally() const;

  Grid grid_;
  std::vector<std::int64_t> ids_;  ///< In rising order.
  std::vector<std::vector<Run>> voters_;
  std::vector<double> weights_;
};

}  // namespace voxflow
