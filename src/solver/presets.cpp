#include "solver/presets.h"

#include <fmt/core.h>

#include "core/error.h"

namespace voxflow {

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all{
      {"one person in one session: breathing, heartbeat", {}},
      {"one person on different days",
       {.preset = "followup",
        .align = Align::Affine,
        .window = 3.07,
        .eps = 0.0034,
        .lambda = 2.79,
        .huber_data = 1.2,
        .tau = 0.506,
        .keep_sigma = 0.504,
        .step_sigma = 2.31,
        .cap = 0.525,
        .ratio = 1.5,
        .coarsest = 8.55,
        .warps = {{10}}}},
      {"different people or animals, in one contrast",
       {.preset = "subjects",
        .align = Align::Affine,
        .window = 6,
        .eps = 0.01,
        .lambda = 3.5,
        .huber_data = 0.15,
        .tau = 1.5,
        .keep = 0.6,
        .keep_sigma = 1.5,
        .step_sigma = 0,
        .cap = 0.3,
        .guards = 2,
        .ratio = 1.5,
        .coarsest = 6,
        .warps = {{8}},
        .iterations = {{15}}}},
      {"one person in different contrasts or modalities",
       {.preset = "multimodal",
        .align = Align::Rigid,
        .residual = Residual::AnyContrast,
        .window = 0.8,
        .eps = 0.0025,
        .lambda = 3.8,
        .lambda_per_octave = 0.55,
        .huber_data = 0.3,
        .tau = 6,
        .keep = 0.8,
        .keep_sigma = 5,
        .step_sigma = 1.8,
        .field_sigma = 0.7,
        .cap = 1,
        .ratio = 1.5,
        .coarsest = 10,
        .warps = {{8}},
        .iterations = {{15}}}},
      {"motion in which organs slide along each other",
       {.preset = "sliding",
        .window = 1.7,
        .eps = 0.0067,
        .lambda = 0.91,
        .huber_data = 0.037,
        .huber_tv = 0.47,
        .tau = 13.8,
        .keep_sigma = 2.15,
        .step_sigma = 2.11,
        .cap = 0.87,
        .ratio = 1.5,
        .coarsest = 27.6,
        .warps = {{8}},
        .iterations = {{15}}}},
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
