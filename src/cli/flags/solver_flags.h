#pragma once

#include "cli/flags/flags.h"
#include "solver/options/options.h"

namespace voxflow {

/// --preset, --align and --config, which belong among a command's everyday flags.
std::vector<Flag> preset_flags();
FlagGroup solver_flags();

/// The preset, overridden by the config file, overridden by the flags.
Options solver_options(const Arguments& arguments);

}  // namespace voxflow
