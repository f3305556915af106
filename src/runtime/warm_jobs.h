#pragma once
// The jobs on a warm device, for the library and the Python module. Inputs have passed io/image/from_memory.h.

#include <map>

#include "jobs/apply.h"
#include "jobs/register.h"
#include "runtime/warm_device.h"

namespace voxflow {

/// `preset` and the solver's options, by the keys and values of a config file.
using NamedSettings = std::map<std::string, std::string>;

/// `progress` may throw, which ends the job.
ReportedRegistration register_in_memory(const DeviceOptions& device, const Pair& pair, const NamedSettings& given,
                                        const Wanted& wanted = {}, const std::function<void(double)>& progress = {});

/// On the field's grid. `warn` and `note` are called after the device is free again.
Image warp_in_memory(const DeviceOptions& device, const Named<Image>& image, const Field& field,
                     const ApplyOptions& options, const Warn& warn, const Warn& note = {});

Volume jacobian_in_memory(const DeviceOptions& device, const Field& field);

/// Throws a UsageError that lists the names if there is none like this.
Interpolation interpolation_named(const std::string& name);

}  // namespace voxflow
