#pragma once

#include "solver/guide/constraint.h"

namespace voxflow {

/// Keeps the Jacobian determinant at 1 where the mask is not zero, by the projection of Chorin (1968): it pulls along
/// the gradient of a pressure. In a rehearsal, the mask may lack its voxels.
std::shared_ptr<const Constraint> incompressible_term(Volume mask);

}  // namespace voxflow
