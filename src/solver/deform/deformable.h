#pragma once

#include "field/folds.h"
#include "solver/deform/level_solver.h"

namespace voxflow {

/// Reports the share of the work that is done.
class Progress {
 public:
  Progress(Device& device, const Options& options, const std::vector<Level>& levels, const Observer& observer);

  void count_warp(const Level& level, std::size_t voxels);

 private:
  double work_of_warp(const Level& level, std::size_t voxels) const;

  Device& device_;
  const Options& options_;
  const Observer& observer_;
  double total_ = 0;
  double done_ = 0;
};

/// Runs the level's warps, and as many again if it `searches` and finds something. `energies` may be null.
void solve_level(const LevelTask& task, bool searches, const std::function<void()>& after_warp,
                 std::vector<WarpEnergy>* energies);

void warn_of_shrinking(const FoldRepair& repair, const Warn& warn);

/// Finds what remains after `alignment`, coarse to fine, and leaves it in the finest level's `field`.
/// `energies` may be null.
void solve_deformation(const Problem& problem, const std::vector<ChannelUse>& uses, const Affine& alignment,
                       std::vector<WarpEnergy>* energies);

}  // namespace voxflow
