#pragma once

#include "solver/problem.h"

namespace voxflow {

/// Throws a DeviceError otherwise.
void require_finite(Device& device, const Planes& field);

/// The whole displacement in LPS millimetres, in the slot `Spare`; and in the fixed file's order, in the slot `Dual`.
Planes export_field(const Problem& problem, const Grid& fixed, const Affine& alignment);

/// Reads a field that was packed into the slot `Dual`.
Field read_packed_field(const Problem& problem, const Grid& grid);

/// Checks the exported field and measures its Jacobian, then makes what else is wanted.
void derive_results(const Problem& problem, const Pair& pair, const Planes& exported, const Wanted& wanted,
                    Registration& result);

}  // namespace voxflow
