#include "solver/options/choice.h"

#include "solver/options/option_table.h"
#include "solver/options/presets.h"

namespace voxflow {
namespace {

Options taken_over(const Options& options, std::string_view name) {
  Options chosen = preset(name);
  chosen.preset = options.preset;
  chosen.align = options.align;
  // Two people are always aligned.
  if (name != "subjects") chosen.align_margin = options.align_margin;
  chosen.edges = options.edges;
  if (!options.deforms()) chosen.warps = options.warps;
  for (const OptionSpec& spec : option_table()) {
    if (options.given.contains(spec.name)) set_option(chosen, spec.name, to_text(spec.value(options)));
  }
  if (!options.noise) return chosen;
  chosen.given = options.given;
  return suited_to_noise(chosen, *options.noise);
}

}  // namespace

Options suited_to_noise(Options options, const Noise& noise) {
  const auto set = [&]<typename Type>(const char* name, Type& member, Type value) {
    if (!options.given.contains(name)) member = value;
  };
  // Two deviations hold nearly all of the noise, and the smoothing leaves that of a mean over the grain.
  set("eps", options.eps, std::max(options.eps, 2 * noise.share / std::pow(noise.grain, 1.5)));
  set("feature_eps", options.feature_eps, std::max(options.feature_eps, 2 * noise.share));
  // On the finest level they would describe nothing but noise.
  set("fine_features", options.fine_features, false);
  if (noise.is_heavy()) set("image_sigma", options.image_sigma, std::max(options.image_sigma, 0.7 * noise.grain));
  set("lambda", options.lambda, options.lambda / noise.grain);
  set("features", options.features, options.features / noise.grain);
  options.measure_noise = false;
  options.noise = noise;
  return options;
}

Options chosen_options(const Options& options, StartEvidence& evidence) {
  if (!options.chooses) return options;
  const auto take = [&](const char* name, const char* reason) {
    evidence.choice = name;
    evidence.reason = reason;
    return taken_over(options, name);
  };
  if (evidence.is_one_person()) return take("followup", "even their fine structure matches, as in one person");
  if (evidence.has_inverted_contrast()) return take("multimodal", "what is bright in one is often dark in the other");
  if (evidence.looks_unlike())
    return take("multimodal", "they have one shape but share little structure, as with two contrasts or much noise");
  if (options.noise && options.noise->is_heavy())
    return take("followup", "noise hides their fine structure, so they are smoothed and taken for one specimen");
  if (evidence.agreement < StartEvidence::weak_agreement) {
    Options careful =
        take("subjects", "they differ in shape, as two people do; they share little structure, so lambda is halved");
    if (!options.given.contains("lambda")) careful.lambda /= 2;
    return careful;
  }
  return take("subjects", "their fine structure differs, as in two people or with much noise");
}

Options default_choice(const Options& options) { return options.chooses ? taken_over(options, "followup") : options; }

std::vector<Options> possible_choices(const Options& options) {
  if (!options.chooses) return {options};
  return {taken_over(options, "followup"), taken_over(options, "subjects"), taken_over(options, "multimodal")};
}

}  // namespace voxflow
