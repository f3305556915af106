#pragma once

#include "solver/guide/bodies.h"
#include "solver/guide/constraint.h"

namespace voxflow {

/// Takes each body to the rigid motion that is closest to its present one: the local and global steps of Sorkine and
/// Alexa (2007), with a body for a cell.
std::shared_ptr<const Constraint> rigid_term(Bodies bodies);

}  // namespace voxflow
