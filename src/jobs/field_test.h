#pragma once
// The self-tests of jobs that register nothing. Each builds only kernels that such a job uses.

#include "field/apply.h"

namespace voxflow {

enum class FieldWork { Compose, Invert, Jacobian, Strain, StrainAndJacobian };

/// A warp that preserves mass.
struct DensityWork {
  Interpolation interpolation;
  auto operator<=>(const DensityWork&) const = default;
};

// Each throws a DeviceError unless the device gives the known result for a tiny volume.

void self_test(Device& device, Interpolation interpolation);
void self_test(Device& device, FieldWork work);
void self_test(Device& device, DensityWork work);

}  // namespace voxflow
