#pragma once

#include "solver/pyramid/preparation.h"

namespace voxflow {

/// Where the deformation sets out from, and how.
struct Start {
  Affine alignment;  ///< From fixed to moving points, in LPS millimetres.
  Options options;   ///< The job's, with what `auto` has chosen.
  std::optional<StartEvidence> evidence{};
};

bool needs_trials(const Options& options);

/// Takes the pair's own start (for a field, the closest affine map), or finds the one that the option `align` asks for.
/// Blanks that turn out to be one-sided become missing in `prepared`. Throws if the start leaves no overlap.
/// A rehearsal only leases what the trials will.
Start find_start(const SolverJob& job, const Pair& pair, const SolverGrids& grids, PreparedPair& prepared);

}  // namespace voxflow
