#pragma once

#include "device/device.h"

namespace voxflow {

enum class StrainTensor {
  GreenLagrange,  ///< (∇u + ∇uᵀ + ∇uᵀ∇u) / 2
  Small,          ///< (∇u + ∇uᵀ) / 2
};

/// One component's derivatives along the world's axes, by central differences; `to_index` turns world vectors into
/// steps between voxels.
void world_gradient(Device& device, const Planes& field, int component, const Mat3& to_index, const Planes& gradient);

/// From the rows of ∇u, within the space that `projection` keeps. `tensor` gets xx, xy, xz, yy, yz and zz, and
/// `invariants` the eigenvalues in falling order and the Frobenius norm.
void strain(Device& device, const std::array<Planes, 3>& gradient, const Mat3& projection, StrainTensor kind,
            const Planes& tensor, const Planes& invariants);

/// In place; NaN for values that are not positive.
void take_logarithm(Device& device, const Planes& values);

}  // namespace voxflow
