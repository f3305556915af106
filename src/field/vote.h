#pragma once

#include "field/label_map.h"

namespace voxflow {

/// A weighted vote among label maps on one grid. It keeps them as runs of equal voxels, which take little room.
class LabelVote {
 public:
  void add(const LabelMap& labels, double weight);

  /// As int64. The background votes as any label does, and a tie goes to the lowest id.
  Image result(Device& device) const;

 private:
  struct Run {
    std::int64_t id;
    std::size_t end;
  };

  Grid grid_;
  std::vector<std::int64_t> ids_;  ///< In rising order.
  std::vector<std::vector<Run>> voters_;
  std::vector<double> weights_;
};

}  // namespace voxflow
