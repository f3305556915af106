#pragma once

#include "solver/blocks/block_images.h"

namespace voxflow {

// What follows the last level of a registration in blocks. `field` is in the units of `finest`, and `images` are on its
// grids.

void unfold_in_blocks(const BlockJob& job, const Level& finest, const Warn& warn, HostPlanes& field);

void assess_in_blocks(const BlockJob& job, const Level& finest, const HostChannel& images, const HostPlanes& field,
                      bool has_initial_field, const Warn& warn, Summary& summary);

/// The whole displacement in LPS millimetres, in the order of the fixed file.
Field export_in_blocks(const BlockJob& job, const Level& finest, const HostPlanes& field, const Grid& fixed,
                       const Affine& alignment);

/// Measures the Jacobian of the result's field, and makes what else is wanted.
void derive_results_in_blocks(Device& device, const Pair& pair, const Wanted& wanted, Registration& result);

}  // namespace voxflow
