#pragma once
// An earlier field that a registration continues from acts after the solver's own field u, so that coarse levels cannot
// blur its detail: x ↦ alignment(q + rest(q)), with q = x + u(x). The alignment is the affine map closest to it.

#include "solver/memory/storage.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

/// What remains of `field` without `alignment`, on the fixed grid and in the units of `level`.
StoredPlanes rest_of(const SolverJob& job, const Field& field, const Affine& alignment, const Level& level);

/// The earlier field on a level, or on a block of one. Empty if there is none.
struct InitialField {
  Planes rest{};  ///< In the level's units. For a block, the part that its field can reach.
  Size3 first{};  ///< The voxel of `rest` at which the block begins.

  /// u(x) + rest(x + u(x)).
  Planes after(Device& device, const Level& level, const Planes& field) const;
};

}  // namespace voxflow
