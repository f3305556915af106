#pragma once

#include "solver/image_pyramid.h"
#include "solver/registration.h"

namespace voxflow {

/// What the stages of one registration share.
struct Problem {
  Device& device;
  const Options& options;
  const std::vector<Level>& levels;
  const Workspace& workspace;
  ImagePyramid& fixed;
  ImagePyramid& moving;
  const Observer& observer;
};

/// Finds what remains after `alignment`, coarse to fine, and leaves it in the finest level's `field`.
/// `energies` may be null.
void solve_deformation(const Problem& problem, const Affine& alignment, std::vector<WarpEnergy>* energies);

}  // namespace voxflow
