#pragma once
// Whole jobs on volumes in memory, for the library and the Python module. Inputs have passed io/image/from_memory.h.

#include <map>

#include "field/apply.h"
#include "report/run_report.h"
#include "runtime/warm_device.h"

namespace voxflow {

/// `preset` and the solver's options, by the keys and values of a config file.
using NamedSettings = std::map<std::string, std::string>;

struct ReportedRegistration {
  Registration registration;
  RunReport report;  ///< With the warnings.
};

/// `progress` may throw, which ends the job.
ReportedRegistration register_in_memory(const DeviceRequest& device, const Pair& pair, const NamedSettings& settings,
                                        const Wanted& wanted = {}, const std::function<void(double)>& progress = {});

/// On the field's grid. `warn` and `note` are called after the device is free again.
Image warp_in_memory(const DeviceRequest& device, const Image& image, Field field, const ApplyOptions& options,
                     const Warn& warn, const Warn& note = {});

Volume jacobian_in_memory(const DeviceRequest& device, const Field& field);

/// Throws a UsageError that lists the names if there is none like this.
Interpolation interpolation_named(const std::string& name);

}  // namespace voxflow
