#pragma once

#include <span>

#include "solver/deform/level_solver.h"

namespace voxflow {

/// The level on which the discrete search runs: the finest of modest size. Null if the options ask for none.
const Level* search_level(std::span<const Level> levels, const Options& options);

/// Looks for small structures that moved too far for the pyramid to follow, and moves the field to where several
/// neighbouring patches agree on a clearly better match. False if the field is unchanged.
bool seed_by_search(const LevelTask& task);

}  // namespace voxflow
