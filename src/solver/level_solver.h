#pragma once

#include "ops/iterate.h"
#include "solver/workspace.h"

namespace voxflow {

/// Improves the field of one level, one warp at a time; docs/method.md describes the steps.
class LevelSolver {
 public:
  /// `planes.field` holds the start.
  LevelSolver(Device& device, const Options& options, const Level& level, LevelPlanes planes, MaskedImage fixed,
              MaskedImage moving, const Affine& alignment);

  void warp_once();

  /// The energy of the field as it stands. Costs about half a warp, and does not change the result.
  Energy current_energy();

 private:
  void split_off_base();
  void linearise_data_term();
  void find_step();
  void take_step();

  Device& device_;
  const Options& options_;
  const Level& level_;
  LevelPlanes planes_;
  MaskedImage fixed_;
  MaskedImage moving_;
  Affine to_moving_;
  TvL1 problem_;
};

}  // namespace voxflow
