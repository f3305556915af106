#pragma once

#include "field/derivatives.h"

namespace voxflow {

struct JacobianOptions : DerivativeOptions {
  bool log = false;  ///< The natural logarithm; NaN where the determinant is at most zero.
};

/// det(I + ∇u) by central differences, on the field's grid.
Volume jacobian_of(Device& device, const Field& field, const JacobianOptions& options = {});

/// The least determinant of the eight that one-sided differences give: at most zero where the field folds.
Volume least_jacobian_of(Device& device, const Field& field);

}  // namespace voxflow
