#pragma once

#include "field/measure/label_map.h"

namespace voxflow {

/// How much an atlas counts at each voxel: more where it correlates with the target in a small window. Both are on one
/// grid, and on their IntensityScale.
Volume atlas_weights(Device& device, const Volume& target, const Volume& atlas);

/// Local weighted voting (Artaechevarria et al., 2009) among label maps on one grid. Its memory grows with the number
/// of labels that meet at a voxel, and not with the number of maps.
class LabelFusion {
 public:
  explicit LabelFusion(const Grid& grid) : grid_(grid), votes_(grid.voxels()) {}

  /// `local` has a further weight for each voxel.
  void add(const LabelMap& labels, const Volume& local, double weight);

  /// As LabelVote::result().
  Image result() const;

 private:
  struct Votes {
    std::int64_t id = 0;
    double weight = 0;
    std::size_t next = 0;  ///< Where another label of this voxel is counted; 0 if there is none.
  };

  Grid grid_;
  std::vector<Votes> votes_;  ///< Starts with one for each voxel.
  std::vector<std::int64_t> ids_{0};
};

}  // namespace voxflow
