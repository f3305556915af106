#include "solver/options/presets.h"

#include <fmt/core.h>

#include "core/error.h"

namespace voxflow {
namespace {

Options sliding_preset() {
  return {.preset = "sliding",
          .search = 0.2,
          .image_sigma = 0.56,
          .trend_sigma = 0,
          .window = 1.32,
          .eps = 0.012,
          .lambda = 0.74,
          .lambda_per_octave = 0.87,
          .huber_data = 0.022,
          .huber_tv = 0.55,
          .tau = 18,
          .keep_sigma = 0.78,
          .step_sigma = 3,
          .cap = 0.88,
          .ratio = 1.5,
          .coarsest = 27.6,
          .warps = {{8}},
          .iterations = {{16}}};
}

Options followup_preset() {
  return {.preset = "followup",
          .align = Align::Affine,
          .image_sigma = 0.54,
          .window = 2.7,
          .eps = 0.0037,
          .lambda = 2.55,
          .lambda_per_octave = 0.85,
          .huber_data = 0.62,
          .huber_tv = 0.25,
          .tau = 1,
          .keep_sigma = 1.3,
          .step_sigma = 2.2,
          .cap = 0.45,
          .ratio = 1.5,
          .coarsest = 8.55,
          .warps = {{10}}};
}

Options subjects_preset() {
  return {.preset = "subjects",
          .align = Align::Affine,
          .clip_percent = 0.02,
          .image_sigma = 0.27,
          .trend_sigma = 0,
          .window = 8,
          .eps = 0.042,
          .lambda = 4.5,
          .lambda_per_octave = 1.05,
          .huber_data = 0.125,
          .huber_tv = 0.31,
          .tau = 0.72,
          .keep = 0.69,
          .keep_sigma = 1.25,
          .step_sigma = 0,
          .cap = 0.245,
          .guard_jacobian = 0.54,
          .coarsest = 10,
          .warps = {{10, 7}}};
}

Options multimodal_preset() {
  return {.preset = "multimodal",
          .align = Align::Rigid,
          .align_margin = 0.15,
          .residual = Residual::AnyContrast,
          .image_sigma = 0.3,
          .window = 0.83,
          .eps = 0.0026,
          .lambda = 2.9,
          .lambda_per_octave = 0.33,
          .huber_data = 0.3,
          .huber_tv = 0.2,
          .tau = 9,
          .keep = 0.95,
          .keep_sigma = 6.7,
          .step_sigma = 2.7,
          .field_sigma = 0.5,
          .cap = 0.6,
          .ratio = 1.5,
          .coarsest = 10,
          .warps = {{8}},
          .iterations = {{16}}};
}

Options classic_preset() {
  return {.preset = "classic",
          .residual = Residual::Raw,
          .image_sigma = 0.5,
          .trend_sigma = 0,
          .lambda = 20,
          .lambda_per_octave = 1,
          .huber_data = 0,
          .huber_tv = 0,
          .tau = 0.3,
          .keep = 0,
          .step_sigma = 0,
          .cap = 0,
          .update = Update::Add,
          .guards = 0,
          .allow_folds = true,
          .undo_upsampling = false,
          .match_sharpness = false,
          .coarsest = 10,
          .warps = {{5}},
          .iterations = {{30}},
          .precision = Precision::Float};
}

}  // namespace

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all{
      {"one person in one scan: breathing, heartbeat", {}},
      {"as motion, where organs slide along each other or move far", sliding_preset()},
      {"one person on different days", followup_preset()},
      {"different people or animals, in one contrast", subjects_preset()},
      {"one person in different contrasts or modalities", multimodal_preset()},
      {"textbook TV-L1 on raw intensities; may fold", classic_preset()},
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
