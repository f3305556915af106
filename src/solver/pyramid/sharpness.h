#pragma once

#include "solver/terms/data_term.h"

namespace voxflow {

/// Brings the images to the grids of the finest level. There it blurs each along the axes where the other's voxels,
/// once aligned, are longer: a difference in sharpness would be taken for motion.
void match_sharpness(const SolverJob& job, const Level& finest, const Affine& alignment, std::vector<Comparison>& data);

}  // namespace voxflow
