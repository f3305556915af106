#pragma once

#include "solver/terms/data_term.h"

namespace voxflow {

/// A pair as the solver compares it.
struct PreparedPair {
  std::vector<Comparison> data;  ///< One for each channel, the first channel first; without terms.
  struct Use {
    double weight;  ///< They add up to 1, unless all channels are blank.
    bool sees_context;
  };
  std::vector<Use> uses{};
  std::array<ValueRange, 2> ranges{};  ///< What 0 and 1 stand for in the first channel, by Role.
  Looseness looseness = Looseness::None;
  bool moving_is_complete = false;  ///< No voxel of the first moving volume is missing.
};

/// Brings the volumes to these grids, fills and masks missing voxels, and scales and smooths the intensities.
/// `after_upload` is called once a resident job has its volumes on the device. Throws an UnusableVolume.
PreparedPair prepare_pair(const SolverJob& job, const Pair& pair, const SolverGrids& grids, const Warn& warn,
                          const std::function<void()>& after_upload = {});

}  // namespace voxflow
