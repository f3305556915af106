#pragma once

#include "cli/flags/flags.h"
#include "pipeline/large_volume_options.h"

namespace voxflow {

/// With --dry-run.
FlagGroup large_volume_flags();
LargeVolumeOptions large_volume_options(const Arguments& arguments);

}  // namespace voxflow
