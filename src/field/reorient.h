#pragma once

#include "field/apply.h"

namespace voxflow {

/// Whether the layout holds vectors or tensors, with as many values in each voxel as those need.
bool can_reorient(const ImageLayout& layout);

/// `apply_chain` for vectors and tensors, which also turns them by finite strain (Alexander et al., 2001): by the
/// rotation in the polar decomposition of the chain's Jacobian. The result holds `wanted`, which is a tensor if the
/// input's quantity is one. The default fill is 0.
Applied apply_and_reorient(Device& device, const Chain& chain, const Image& input, const Grid& grid,
                           const ApplyOptions& options, Quantity wanted);

}  // namespace voxflow
