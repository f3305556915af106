#pragma once

#include "cli/flags/flags.h"
#include "device/device.h"
#include "file_jobs/pair_job.h"

namespace voxflow {

FlagGroup device_flags();
DeviceOptions device_options(const Arguments& arguments);
std::optional<Size3> tile_option(const Arguments& arguments);

/// With --dry-run.
FlagGroup large_volume_flags();
LargeVolumeOptions large_volume_options(const Arguments& arguments);

}  // namespace voxflow
