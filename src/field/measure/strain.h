#pragma once

#include "field/derivatives.h"
#include "ops/field/strain.h"

namespace voxflow {

struct StrainOptions : DerivativeOptions {
  StrainTensor tensor = StrainTensor::GreenLagrange;
};

struct Strain {
  Image tensor;      ///< Along L, P and S.
  Image principal;   ///< The greatest first. In frames, as three channels would be taken for a field.
  Volume magnitude;  ///< The Frobenius norm.
};

/// From the mean of ∇u over the window. A single slice has strain only within its plane.
Strain strain_of(Device& device, const Field& field, const StrainOptions& options = {});

}  // namespace voxflow
