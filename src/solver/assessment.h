#pragma once

#include "solver/problem.h"

namespace voxflow {

/// Fills in the summary's similarities and overlap, and warns of a result that looks wrong. This destroys the field
/// in the workspace.
void assess_similarity(const Problem& problem, Summary& summary);

}  // namespace voxflow
