#pragma once

#include "solver/start/trial.h"

namespace voxflow {

/// The features' correlation, times the root of the share that was compared.
double score_of(const FeatureAgreement& agreement);

struct ContestRules {
  std::optional<Affine> favourite;  ///< The headers' or the user's start. It wins unless another is clearly better.
  bool favourite_must_win;

  /// A start is clearly better if its score is higher by this share.
  static constexpr double clear_margin = 0.05;
};

struct ContestResult {
  Trial winner;
  double lead = 0;  ///< By what share the best other start beat the favourite, beyond chance; infinite without one.
  double turned_rival = 0;  ///< These two as in StartEvidence.
  double better_start = 0;
};

/// Judges many starts by the trials that they lead to. Mutual information proposes most of them.
ContestResult hold_contest(Device& device, TrialSolver& trials, const AlignedVolume& source,
                           const AlignedVolume& target, const ContestRules& rules);

}  // namespace voxflow
