#pragma once

#include "solver/problem.h"

namespace voxflow {

/// Throws a DeviceError otherwise.
void require_finite(Device& device, const Planes& field);

/// The whole displacement in LPS millimetres, in the slot `Spare`; and in the fixed file's order, in the slot `Dual`.
Planes export_field(const Problem& problem, const Grid& fixed, const Affine& alignment);

/// Reads a field that was packed into the slot `Dual`.
Field read_packed_field(const Problem& problem, const Grid& grid);

/// Checks the exported field and measures its Jacobian, then makes what else is wanted. It leaves out the warped image
/// of a volume with missing voxels.
void derive_results(const Problem& problem, const Pair& pair, const Planes& exported, const Wanted& wanted,
                    Registration& result);

/// The warped image as `apply` makes it, which also suits volumes that have missing voxels or do not fit the device.
void add_warped_by_chain(Device& device, const Pair& pair, std::optional<float> fill, Registration& result);

}  // namespace voxflow
