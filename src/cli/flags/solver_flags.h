#pragma once

#include "cli/flags/flags.h"
#include "solver/options/settings.h"

namespace voxflow {

/// --preset, --align and --config, which belong among a command's everyday flags.
std::vector<Flag> preset_flags();
FlagGroup solver_flags();

/// The flags, which override the config file.
Settings solver_settings(const Arguments& arguments);

}  // namespace voxflow
