#pragma once

#include "solver/start/trial.h"

namespace voxflow {

/// A pair's first channel, whole on the device. The source is the fixed volume, unless most of that would miss the
/// moving one.
struct TrialPair {
  TrialVolume source;
  TrialVolume target;
  bool is_reversed;
  const Volume* source_volume = nullptr;
  const Volume* target_volume = nullptr;

  /// Sets the blanks and the volumes. `ranges` are what 0 and 1 stand for, by Role.
  void find_blanks(const Pair& pair, const std::array<ValueRange, 2>& ranges);
  /// Turns a map from fixed to moving points into a pose, and back.
  Affine oriented(const Affine& map) const { return is_reversed ? inverse(map) : map; }
};

/// A job in blocks gets the images on the finest level that fits whole. Nothing if one of them is constant.
std::optional<TrialPair> trial_pair(const SolverJob& job, const SolverGrids& grids, const Comparison& images);

}  // namespace voxflow
