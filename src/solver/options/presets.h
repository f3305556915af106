#pragma once

#include <string_view>
#include <vector>

#include "solver/options/options.h"

namespace voxflow {

struct Preset {
  std::string_view purpose;
  Options options;
};

const std::vector<Preset>& presets();

/// Throws a UsageError that lists the presets if there is none of this name.
const Options& preset(std::string_view name);

}  // namespace voxflow
