#pragma once

#include <map>

#include "field/measure/label_map.h"
#include "field/measure/ties.h"

namespace voxflow {

/// Adds `further` to `ids`, which stay in rising order and hold each once.
void merge_ids(const std::vector<std::int64_t>& further, std::vector<std::int64_t>& ids);

/// The outcome of a vote, as it is counted voxel by voxel. Its candidates are the places in `ids`.
class Election {
 public:
  /// `ids` are in rising order.
  Election(const Grid& grid, std::vector<std::int64_t> ids);

  std::int32_t candidate(std::int64_t id) const;
  /// These have the most weight from voxel `first` up to `end`. It sorts them.
  void declare(std::vector<std::int32_t>& leaders, std::size_t first, std::size_t end);
  /// As int64, and only once. Labels that tie share those voxels equally.
  Image result();

 private:
  std::vector<std::int64_t> ids_;
  Tally tally_;
  std::map<std::vector<std::int32_t>, std::int32_t> known_ties_;
};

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

  Grid grid_;
  std::vector<std::int64_t> ids_;  ///< In rising order.
  std::vector<std::vector<Run>> voters_;
  std::vector<double> weights_;
};

}  // namespace voxflow
