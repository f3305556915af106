#pragma once

#include "solver/registration.h"

namespace voxflow {

/// What the landmarks say about the alignment, or else the centres of the labels.
class GuidedStart {
 public:
  GuidedStart(const Pair& pair, const Options& options);

  /// Their own fit, if `alignment` leaves them clearly farther apart. If they leave the turn open, they
  /// only shift the alignment.
  std::optional<Affine> instead_of(const Affine& alignment) const;
  /// Points that lie close to one line leave it open.
  bool knows_turn() const { return fit_.has_value(); }

 private:
  bool clearly_beats(const Affine& map, const Affine& rival) const;

  LandmarkPairs points_;
  double tolerance_;
  std::optional<Affine> fit_;
};

}  // namespace voxflow
