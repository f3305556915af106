#pragma once

#include "solver/memory/storage.h"

namespace voxflow {

/// Whether this position, in voxels, lies within one of the box's voxels.
bool lies_in(const Box& box, const Vec3& position);

/// The field at these positions in voxels, interpolated trilinearly. Waits for the device. Zero in a rehearsal, which
/// leases as much for no positions as for any number.
std::vector<Vec3> sample_field(Device& device, const Planes& field, const std::vector<Vec3>& positions);

/// Likewise in blocks. The positions lie within the field's voxels.
std::vector<Vec3> sample_field(const SolverJob& job, const StoredPlanes& field, const std::vector<Vec3>& positions);

}  // namespace voxflow
