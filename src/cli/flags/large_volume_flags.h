#pragma once

#include "cli/flags/flags.h"
#include "file_jobs/large_volume_options.h"

namespace voxflow {

/// With --dry-run.
FlagGroup large_volume_flags();
LargeVolumeOptions large_volume_options(const Arguments& arguments);

}  // namespace voxflow
