#pragma once

#include "cli/flags/flags.h"
#include "solver/options/settings.h"

namespace voxflow {

/// --preset, --align and --config, which belong among a command's everyday flags.
std::vector<Flag> preset_flags(std::string_view usual = "auto");
FlagGroup solver_flags();

/// The flags, which override the config file.
/// `usual` is the preset if they name none, where that is not the default.
Settings solver_settings(const Arguments& arguments, std::string_view usual = {});

}  // namespace voxflow
