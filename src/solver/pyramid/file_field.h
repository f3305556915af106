#pragma once

#include "solver/memory/storage.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

/// The finest level's field on the grid and in the units of `file`, which may be finer still. It gets back the detail
/// of `initial_field` that the finest level could not hold; that may be null. The given field is lost.
StoredPlanes field_on_file(const SolverJob& job, const StoredPlanes& field, const Level& finest, const Level& file,
                           const Affine& alignment, const Field* initial_field);

}  // namespace voxflow
