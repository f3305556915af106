#pragma once

#include "solver/terms/data_term.h"

namespace voxflow {

/// With its images on the level's grids. They may come from any finer level.
Comparison reduced(const SolverJob& job, const Comparison& finer, const Level& level);

/// A field of one level, on the grid and in the units of a coarser one. An empty field stays empty.
StoredPlanes reduced_field(const SolverJob& job, const StoredPlanes& field, const Level& from, const Level& to);

/// Likewise for a finer level. The coarse field is lost.
StoredPlanes raised_field(const SolverJob& job, const StoredPlanes& field, const Level& from, const Level& to);

}  // namespace voxflow
