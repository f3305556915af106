#pragma once

#include <span>

#include "solver/terms/data_term.h"

namespace voxflow {

/// What remains after the alignment, on the last level's grid and in its units.
struct Deformation {
  StoredPlanes field{};
  std::size_t blocks = 0;  ///< Of the last level.
  std::vector<WarpEnergy> energies{};
};

/// Solves these levels, coarse to fine. The images may lie on any grids at least as fine as the last level's, so that
/// many coarse solves can share images that were reduced once. `initial_field` may be null.
Deformation solve_levels(const SolverJob& job, std::span<const Comparison> data, std::span<const Level> levels,
                         const Affine& alignment, const Field* initial_field = nullptr, const Observer& observer = {},
                         bool logs_energy = false);

/// Smooths a level's field around its folds until none is left.
void remove_folds(const SolverJob& job, const Level& level, const Warn& warn, StoredPlanes& field);

}  // namespace voxflow
