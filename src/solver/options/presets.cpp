#include "solver/options/presets.h"

#include <fmt/core.h>

#include "core/error.h"

namespace voxflow {
namespace {

// tests/bench/search.py found these values, and they were then rounded. docs/method.md gives the reason for each.

Options followup_preset() {
  return {.preset = "followup",
          .align = Align::Affine,
          .one_sided = true,
          .image_sigma = 0,
          .trend_sigma = 0,
          .window = 3.8,
          .eps = 0.004,
          .lambda = 8,
          .lambda_per_octave = 1.15,
          .huber_data = 1.5,
          .features = 2,
          .features_per_octave = 1.8,
          .dilation = 2.5,
          .patch = 0.4,
          .feature_eps = 0.003,
          .feature_sigma = 0.6,
          .huber_features = 0.3,
          .fine_features = true,
          .huber_tv = 0.2,
          .tau = 1.1,
          .keep = 0.97,
          .keep_sigma = 2.5,
          .step_sigma = 1.7,
          .cap = 0.6,
          .ratio = 1.6,
          .coarsest = 16,
          .warps = {{8, 5, 4}},
          .iterations = {{8}}};
}

Options sliding_preset() {
  Options options = followup_preset();
  options.preset = "sliding";
  options.align = Align::None;
  options.one_sided = false;
  options.search = 0.2;
  return options;
}

Options subjects_preset() {
  return {.preset = "subjects",
          .align = Align::Affine,
          .one_sided = true,
          .image_sigma = 0,
          .trend_sigma = 0,
          .window = 6,
          .eps = 0.025,
          .lambda = 5.5,
          .lambda_per_octave = 0.9,
          .huber_data = 0.2,
          .features = 1.1,
          .features_per_octave = 2,
          .dilation = 1,
          .patch = 0.8,
          .feature_eps = 0.02,
          .huber_features = 0.3,
          .huber_tv = 0.1,
          .tau = 0.9,
          .keep = 0.8,
          .keep_sigma = 1.75,
          .step_sigma = 0.3,
          .cap = 0.15,
          .guard_jacobian = 0.5,
          .ratio = 1.6,
          .coarsest = 16,
          .warps = {{20, 12, 8, 10}},
          .iterations = {{8}}};
}

Options multimodal_preset() {
  return {.preset = "multimodal",
          .align = Align::Affine,
          .align_margin = 0.05,
          .one_sided = true,
          .residual = Residual::AnyContrast,
          .image_sigma = 0,
          .trend_sigma = 0,
          .window = 0.8,
          .eps = 0.07,
          .lambda = 11,
          .lambda_per_octave = 1,
          .huber_data = 0.3,
          .features = 2.5,
          .features_per_octave = 2,
          .dilation = 2,
          .patch = 0.4,
          .feature_eps = 0.015,
          .huber_features = 0.3,
          .fine_features = true,
          .huber_tv = 0.03,
          .tau = 0.7,
          .keep = 0,
          .step_sigma = 3.5,
          .cap = 0.8,
          .guard_jacobian = 0.5,
          .ratio = 1.6,
          .coarsest = 16,
          .warps = {{16, 8, 6}},
          .iterations = {{8, 4}}};
}

Options material_preset() {
  return {.preset = "material",
          .align = Align::Rigid,
          .align_margin = 0.05,
          .one_sided = true,
          .residual = Residual::Mixed,
          .share_range = true,
          .measure_noise = true,
          .image_sigma = 0.5,
          .trend_sigma = 0,
          .window = 6,
          .eps = 0.15,
          .lambda = 6,
          .lambda_per_octave = 1,
          .huber_data = 0.2,
          .huber_tv = 0,
          .tgv = 3,
          .tau = 0.1,
          .keep = 0,
          .step_sigma = 0,
          .cap = 0.5,
          .update = Update::Add,
          .guard_jacobian = 0.05,
          .undo_upsampling = false,
          .coarsest = 10,
          .warps = {{6}},
          .iterations = {{30}},
          .precision = Precision::Float};
}

/// What acts before the choice is the same in all three presets that it may choose.
Options auto_preset() {
  Options options = followup_preset();
  options.preset = "auto";
  options.align_margin = 0.05;
  options.measure_noise = true;
  options.chooses = true;
  return options;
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
      {"looks at the pair, and takes followup, subjects or multimodal", auto_preset()},
      {"one person in one scan: breathing, heartbeat", {}},
      {"as motion, where organs slide along each other or move far", sliding_preset()},
      {"one person on different days", followup_preset()},
      {"different people or animals, in one contrast", subjects_preset()},
      {"one person in different contrasts or modalities", multimodal_preset()},
      {"a specimen under load, with cracks and slip planes", material_preset()},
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
