#pragma once

#include <functional>

#include "solver/registration.h"

namespace voxflow {

/// Runs `job` on a device that starts at its first use and lasts as long as the process. The jobs of all threads take
/// turns. Each selector and memory limit has its own. With a precision, the device has passed its self-test in it.
///
/// Throws a DeviceError in a process that was forked after the first job, where the driver's threads are gone.
void with_warm_device(const DeviceOptions& request, std::optional<Precision> tested,
                      const std::function<void(Device&)>& job);

}  // namespace voxflow
