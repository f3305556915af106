#pragma once

#include <span>

#include "solver/guide/constraint.h"
#include "solver/registration.h"

namespace voxflow {

/// A pair's guidance as terms of the energy. There are none in a job that does not deform.
class Guides {
 public:
  /// Both must outlive it, and what it adds to a list of comparisons.
  Guides(const SolverJob& job, const Pair& pair);

  void add_to(std::vector<Comparison>& data, std::span<const Level> levels) const;

  /// Makes a finished field meet the constraints. That may fold it.
  void enforce(const Level& level, const Affine& alignment, StoredPlanes& field) const;

 private:
  const SolverJob& job_;
  const LabelMaps* labels_ = nullptr;
  std::vector<std::shared_ptr<const Constraint>> constraints_;  ///< Where they disagree, the last one wins.
};

}  // namespace voxflow
