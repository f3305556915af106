#pragma once

#include <cmath>

#include "solver/registration.h"

namespace voxflow {

/// The same matter in both volumes, at voxels of the fixed one that have structure.
struct Matches {
  std::vector<Vec3> voxels;
  std::vector<double> fixed;
  std::vector<double> moving;
  double steepness = 0;  ///< The median difference between the fixed volume's neighbours.
  float blank = NAN;     ///< The value of its even parts, if it has many.
};

/// A sample of the pair's first channel, within its masks.
Matches find_matches(const Pair& pair, const Field& field);

}  // namespace voxflow
