#pragma once

#include "core/landmarks.h"
#include "solver/guide/constraint.h"

namespace voxflow {

/// Takes each fixed landmark to its partner. Those that are unplaced, or beyond the fixed grid, do not count.
std::shared_ptr<const Constraint> landmark_term(const LandmarkPairs& landmarks, const Grid& fixed);

}  // namespace voxflow
