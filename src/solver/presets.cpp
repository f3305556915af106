#include "solver/presets.h"

#include <fmt/core.h>

#include "core/error.h"

namespace voxflow {

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all{
      {"one person in one session: breathing, heartbeat", {}},
      {"textbook TV-L1 on raw intensities; may fold",
       {.preset = "classic",
        .residual = Residual::Raw,
        .lambda = 15,
        .huber_data = 0,
        .huber_tv = 0,
        .tau = 0.3,
        .keep = 0,
        .step_sigma = 0,
        .cap = 0,
        .update = Update::Add,
        .guards = 0,
        .allow_folds = true,
        .coarsest = 10,
        .warps = {{5}},
        .iterations = {{30}},
        .precision = Precision::Float}},
  };
  return all;
}

const Options& preset(std::string_view name) {
  std::string names;
  for (const Preset& candidate : presets()) {
    if (candidate.options.preset == name) return candidate.options;
    names += (names.empty() ? "" : ", ") + candidate.options.preset;
  }
  throw UsageError(fmt::format("preset is '{}', but must be one of {}", name, names));
}

}  // namespace voxflow
