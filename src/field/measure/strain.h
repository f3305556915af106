#pragma once

#include "field/derivatives.h"
#include "ops/field/strain.h"

namespace voxflow {

struct StrainOptions : DerivativeOptions {
  StrainTensor tensor = StrainTensor::GreenLagrange;
};

struct Strain {
  Grid grid;
  std::array<std::vector<float>, 6> tensor;     ///< xx, xy, xz, yy, yz and zz, along L, P and S.
  std::array<std::vector<float>, 3> principal;  ///< The greatest first.
  std::vector<float> magnitude;                 ///< The Frobenius norm.
};

/// From the mean of ∇u over the window. A single slice has strain only within its plane.
Strain strain_of(Device& device, const Field& field, const StrainOptions& options = {});

}  // namespace voxflow
