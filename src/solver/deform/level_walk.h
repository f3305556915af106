#pragma once

#include <span>

#include "solver/deform/level_solver.h"

namespace voxflow {

/// Takes one level through the device in the largest blocks that fit.
struct LevelWalk {
  const SolverJob& job;
  const Level& level;
  std::span<const Comparison> data;  ///< On the level's grids.
  Affine alignment;
  StoredPlanes field;   ///< In the level's units.
  StoredPlanes rest{};  ///< Of an initial field, on this level; may be empty.
  double halo = 0;      ///< In units.
  double travel = 0;    ///< How much farther the field may come to point, in units.

  /// As SolverJob::for_each_block(). The task covers `padded`, which is the core and its halo.
  std::size_t visit(const std::function<void(const LevelTask&, const Box& padded, const Box& core)>& work) const;
};

}  // namespace voxflow
