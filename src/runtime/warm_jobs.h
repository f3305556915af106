#pragma once
// The jobs on a warm device, for the library and the Python module. Inputs have passed io/image/from_memory.h.

#include <functional>

#include "jobs/apply.h"
#include "jobs/register.h"
#include "runtime/tested_device.h"
#include "solver/registration.h"

namespace voxflow {

/// Runs `job` on a device that starts at its first use and lasts as long as the process. The jobs of all threads take
/// turns. Each selector and memory limit has its own. The device has passed that self-test.
///
/// Throws a DeviceError in a process that was forked after the first job, where the driver's threads are gone.
void with_warm_device(const DeviceOptions& request, const DeviceTest& tested, const std::function<void(Device&)>& job);

/// Likewise for work that lists or starts devices by itself.
void with_driver(const std::function<void()>& work);

/// `progress` may throw, which ends the job.
ReportedRegistration register_in_memory(const DeviceOptions& device, const Pair& pair, const PairNames& names,
                                        Settings settings, const Wanted& wanted,
                                        const std::function<void(double)>& progress = {});

/// `warn` and `note` are called after the device is free again.
Image warp_in_memory(const DeviceOptions& device, const Named<Image>& image, const Chain& chain, const Grid& grid,
                     const ApplyOptions& options, const Warn& warn, const Warn& note = {}, bool preserves_mass = false);

Volume jacobian_in_memory(const DeviceOptions& device, const Field& field);

/// Throws a UsageError that lists the names if there is none like this.
Interpolation interpolation_named(const std::string& name);

}  // namespace voxflow
