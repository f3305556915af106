#pragma once
// What Prior does, for a job in blocks. There the moving image is moved by the earlier field once, before the solve.

#include "solver/blocks/block_images.h"

namespace voxflow {

/// The affine map closest to `start`. Throws as checked_alignment() does, and if `start` misses the fixed volume.
Affine alignment_of_start(const Pair& pair, const Field& start);

/// `start` without its alignment, in the units of `finest`.
HostPlanes deformation_of_start(Device& device, const Field& start, const Level& finest, const Affine& alignment);

/// With the moving image on the fixed grid. `images` are those of `finest`.
HostChannel warped_in_blocks(const BlockJob& job, const Level& finest, const HostChannel& images,
                             const Affine& alignment, const HostPlanes& deformation);

/// Turns u(x) into u(x) + deformation(x + u(x)).
void append_in_blocks(Device& device, const Level& finest, const HostPlanes& deformation, HostPlanes& field);

}  // namespace voxflow
