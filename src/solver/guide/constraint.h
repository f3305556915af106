#pragma once

#include "ops/guide/pull.h"
#include "solver/terms/data_term.h"

namespace voxflow {

/// A term that should be zero in the end. During the warps it is a spring at each voxel, which the images and the
/// smoothing of each step keep from closing; enforce() then takes up the slack.
class Constraint : public DataTerm {
 public:
  void add_to(const TermInput& input, QuadraticForm& form) const final;
  double energy(const TermInput& input) const final;

  /// Changes the finished field of a level by what is left. That may fold it.
  virtual void enforce(const SolverJob& job, const Level& level, const Affine& alignment,
                       StoredPlanes& field) const = 0;

  /// What pull() gets as the input's fixed image; by default nothing.
  virtual StoredPlanes marks_on(const SolverJob& /*job*/, const Level& /*level*/) const { return {}; }

 protected:
  explicit Constraint(double stiffness) : stiffness_(stiffness) {}

  /// 1 along each axis that may move, and 0 along the others.
  static Vec3 movable_axes(const Level& level);

  /// Gives a block's new field, from the level as it is cut to the box, and from the field there.
  using Correction = std::function<Planes(const Level&, const Box&, const Planes&)>;
  /// Replaces the field, by a correction that looks `reach` voxels far.
  static void correct(const SolverJob& job, const Level& level, const Vec3& reach, StoredPlanes& field,
                      const Correction& correction);

 private:
  /// On the input's level or block, in its units. The alignment is that of the world.
  virtual Pull pull(const TermInput& input, const Affine& alignment) const = 0;

  Pull pull_on(const TermInput& input) const;

  double stiffness_;
};

}  // namespace voxflow
