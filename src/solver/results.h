#pragma once

#include "core/stopwatch.h"
#include "solver/memory/storage.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

/// Shares out a registration's time between its stages.
struct StageClock {
  Device& device;
  Stopwatch watch{};
  Seconds seconds{};

  /// Waits for the device, and counts the time since the last call for this stage.
  void lap(double Seconds::*stage) {
    device.finish();
    seconds.*stage += watch.lap();
  }
};

/// Turns a field on the fixed file's voxels and the summary's alignment into the result's field, and measures its
/// Jacobian. A resident job also makes the warped image and the inverse, if they are wanted. Throws a DeviceError if a
/// field is not finite.
void export_results(const SolverJob& job, const Pair& pair, const Level& finest, const StoredPlanes& field,
                    const Wanted& wanted, StageClock& clock, Registration& result);

/// Makes what is wanted and still lacking, as `apply` and `invert` do: in blocks, and with regard to missing voxels.
void complete_results(Device& device, const Pair& pair, const Wanted& wanted, Registration& result);

}  // namespace voxflow
