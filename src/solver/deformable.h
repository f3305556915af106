#pragma once

#include "solver/problem.h"

namespace voxflow {

/// Finds what remains after `alignment`, coarse to fine, and leaves it in the finest level's `field`.
/// `energies` may be null.
void solve_deformation(const Problem& problem, const Affine& alignment, std::vector<WarpEnergy>* energies);

}  // namespace voxflow
