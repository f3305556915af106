#pragma once

#include <span>

#include "solver/guide/guidance.h"
#include "solver/terms/data_term.h"

namespace voxflow {

/// Compares the two maps as twelve planes, however many labels they have: labels that lie far apart share a plane.
/// The planes are painted on the finest level that is not huge, and coarser levels pool them.
Comparison label_comparison(const SolverJob& job, const LabelMaps& maps, std::span<const Level> levels);

}  // namespace voxflow
