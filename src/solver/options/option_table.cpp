#include "solver/options/option_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/text/text.h"

namespace voxflow {
namespace {

template <typename Number>
OptionSpec number(std::string name, Number Options::*member, std::type_identity_t<Number> low,
                  std::type_identity_t<Number> high, std::string help) {
  constexpr bool is_whole = std::is_integral_v<Number>;
  return {std::move(name), fmt::format("a {}number from {} to {}", is_whole ? "whole " : "", low, high),
          std::move(help),
          [=](Options& options, std::string_view text) {
            const std::optional<Number> parsed = parse_within(text, low, high);
            if (parsed) options.*member = *parsed;
            return parsed.has_value();
          },
          [=](const Options& options) {
            return Value(std::conditional_t<is_whole, std::int64_t, double>{options.*member});
          }};
}

OptionSpec zero_or_number(std::string name, double Options::*member, double low, double high, std::string help) {
  OptionSpec spec = number(std::move(name), member, low, high, std::move(help));
  spec.allowed = "0, or " + spec.allowed;
  spec.parse = [=](Options& options, std::string_view text) {
    const std::optional<double> parsed = parse_within(text, 0.0, high);
    if (!parsed || (*parsed > 0 && *parsed < low)) return false;
    options.*member = *parsed;
    return true;
  };
  return spec;
}

OptionSpec per_level(std::string name, PerLevel Options::*member, int low, int high, std::string help) {
  return {std::move(name), fmt::format("whole numbers from {} to {}, separated by commas", low, high), std::move(help),
          [=](Options& options, std::string_view text) {
            PerLevel parsed;
            for (const std::string_view piece : split(text, ',')) {
              const std::optional<int> count = parse_within(piece, low, high);
              if (!count) return false;
              parsed.counts.push_back(*count);
            }
            options.*member = parsed;
            return true;
          },
          [=](const Options& options) { return Value((options.*member).counts); }};
}

/// `words` follow the order of the type's values.
template <typename Choice>
OptionSpec choice(std::string name, Choice Options::*member, const std::vector<std::string>& words, std::string help) {
  return {std::move(name), fmt::format("one of {}", fmt::join(words, ", ")), std::move(help),
          [=](Options& options, std::string_view text) {
            const auto found = std::ranges::find(words, lowered(std::string(text)));
            if (found != words.end()) options.*member = static_cast<Choice>(found - words.begin());
            return found != words.end();
          },
          [=](const Options& options) {
            if constexpr (std::is_same_v<Choice, bool>) return Value(options.*member);
            return Value(words[static_cast<std::size_t>(options.*member)]);
          }};
}

OptionSpec axes_option() {
  static constexpr std::string_view letters = "xyz";
  return {"axes", "some of the letters xyz", "the voxel axes of the fixed file along which the deformation may move",
          [](Options& options, std::string_view text) {
            if (text.empty() || text.find_first_not_of(letters) != std::string_view::npos) return false;
            for (int axis = 0; axis < 3; ++axis)
              options.axes[axis] = text.find(letters[axis]) != std::string_view::npos;
            return true;
          },
          [](const Options& options) {
            std::string text;
            for (int axis = 0; axis < 3; ++axis) text += options.axes[axis] ? letters.substr(axis, 1) : "";
            return Value(text);
          }};
}

std::vector<OptionSpec> options_of_comparison() {
  return {
      choice("align", &Options::align, {"none", "center", "rigid", "affine"},
             "the alignment that comes before the deformation"),
      number("align_margin", &Options::align_margin, 0, 100,
             "keeps the headers' alignment unless the one found scores better by this share; 0 turns the check off"),
      choice("one_sided", &Options::one_sided, {"false", "true"},
             "treats a blank, such as that around a cone or a stripped brain, as missing where the other volume has "
             "tissue"),
      axes_option(),
      number("search", &Options::search, 0, 1,
             "how far to search for small structures that moved a long way, as a share of the volume's size; 0 for not "
             "at all"),
      choice("residual", &Options::residual, {"local", "any-contrast", "raw", "mixed"},
             "what is compared: locally standardised intensities, the same up to their sign, plain intensities, "
             "or the first where the volumes are alike and plain ones elsewhere"),
      choice("rescale", &Options::rescale, {"false", "true"},
             "scales each volume's intensities to 0..1; false clips them to 0..1 as they are, so that the pieces of a "
             "larger volume can share one scale"),
      number("clip_percent", &Options::clip_percent, 0, 25,
             "the share of darkest and of brightest voxels that scaling to 0..1 clips"),
      choice("share_range", &Options::share_range, {"false", "true"},
             "clips both volumes to the intensities that both show, as suits two scans from one scanner"),
      choice("measure_noise", &Options::measure_noise, {"false", "true"},
             "estimates the noise, and smooths more and trusts the images less where it hides their detail"),
      number("image_sigma", &Options::image_sigma, 0, 50,
             "smooths both volumes first, against noise and aliasing; in their own voxels"),
      zero_or_number(
          "trend_sigma", &Options::trend_sigma, 0.5, 20,
          "coarse levels ignore shading that is wider than this, in voxels, such as a bias field; 0 keeps it"),
      number("window", &Options::window, 0.3, 50, "the Gaussian sigma of the local statistics, in voxels"),
      number("eps", &Options::eps, 0.001, 10, "local contrast below this share of the intensity range counts as noise"),
      number("lambda", &Options::lambda, 0.001, 10000,
             "the weight of the data term; more follows the images more closely"),
      number("lambda_per_octave", &Options::lambda_per_octave, 0.1, 10,
             "multiplies lambda for each doubling of the voxel size"),
      number("huber_data", &Options::huber_data, 0, 1000, "residuals below this count by their square; 0 is pure L1"),
      number("features", &Options::features, 0, 1000,
             "the weight of the self-similarity features, which match across contrasts; 0 leaves them out"),
      number("features_per_octave", &Options::features_per_octave, 0.1, 10,
             "multiplies that weight for each doubling of the voxel size"),
      number("dilation", &Options::dilation, 1, 10, "how far the features look from a voxel, in voxels"),
      number("patch", &Options::patch, 0, 10, "the Gaussian sigma of the patches that they compare, in voxels"),
      number("feature_eps", &Options::feature_eps, 0.001, 10,
             "patches that differ by less than this share of the intensity range count as alike"),
      number("feature_sigma", &Options::feature_sigma, 0, 10,
             "smooths the features, so that they can be interpolated with less bias; in voxels"),
      number("huber_features", &Options::huber_features, 0.01, 1000,
             "differences of the features below this count by their square"),
      choice("fine_features", &Options::fine_features, {"false", "true"},
             "compares the features on the finest level too, and not only on the coarser ones"),
  };
}

std::vector<OptionSpec> options_of_field() {
  return {
      number("huber_tv", &Options::huber_tv, 0, 1000,
             "field gradients below this count by their square; 0 is pure total variation"),
      number("tgv", &Options::tgv, 0, 1000,
             "the weight of bending against that of jumps, in voxels, for total generalised variation, under which "
             "even strain is free; 0 for plain total variation"),
      number("tau", &Options::tau, 0.001, 100, "the primal step size; the dual one follows from it"),
      number("keep", &Options::keep, 0, 1, "the share of the smoothed field so far that is exempt from the penalty"),
      number("keep_sigma", &Options::keep_sigma, 0, 50, "the Gaussian sigma of that smoothing, in voxels"),
      number("step_sigma", &Options::step_sigma, 0, 50, "smooths each warp's step, in voxels"),
      number("field_sigma", &Options::field_sigma, 0, 50, "smooths the whole field after each warp, in voxels"),
      number("cap", &Options::cap, 0, 100, "the longest step of one warp, in voxels; 0 for no limit"),
      choice("update", &Options::update, {"compose", "add"}, "how a step joins the field"),
      number("guards", &Options::guards, 0, 100, "passes against folds after each warp"),
      number("guard_jacobian", &Options::guard_jacobian, 0.01, 1,
             "those passes act where the Jacobian determinant is below this"),
      choice("allow_folds", &Options::allow_folds, {"false", "true"}, "skips the final repair of folds"),
      choice("undo_upsampling", &Options::undo_upsampling, {"false", "true"},
             "solves on the grid from which the volumes were upsampled, if they were; lengths in voxels then mean its "
             "voxels"),
      choice("match_sharpness", &Options::match_sharpness, {"false", "true"},
             "blurs each volume along the axes where the other's voxels are longer"),
      number("ratio", &Options::ratio, 1.1, 8, "the growth of the voxel size from one pyramid level to the next"),
      number("coarsest", &Options::coarsest, 2, 10000, "the fewest voxels across the coarsest level"),
      number("max_levels", &Options::max_levels, 1, 100, "the most pyramid levels"),
      per_level("warps", &Options::warps, 0, 1000,
                "warps on each level, coarse to fine; the first serves all coarser levels"),
      per_level("iterations", &Options::iterations, 1, 10000, "iterations in each warp, by level in the same way"),
      choice("precision", &Options::precision, {"auto", "float", "half"},
             "how the solver stores images and its state; auto is half on a GPU and float elsewhere"),
  };
}

}  // namespace

const std::vector<OptionSpec>& option_table() {
  static const std::vector<OptionSpec> table = [] {
    std::vector<OptionSpec> all = options_of_comparison();
    std::ranges::copy(options_of_field(), std::back_inserter(all));
    return all;
  }();
  return table;
}

Value set_option(Options& options, std::string_view name, std::string_view text) {
  const auto spec = std::ranges::find(option_table(), name, &OptionSpec::name);
  if (spec == option_table().end()) throw UsageError(fmt::format("there is no option '{}'", name));
  if (!spec->parse(options, text))
    throw UsageError(fmt::format("{} is '{}', but must be {}", name, text, spec->allowed));
  return spec->value(options);
}

NamedValues option_values(const Options& options) {
  NamedValues values{{"preset", options.preset}};
  for (const OptionSpec& spec : option_table()) values.emplace_back(spec.name, spec.value(options));
  return values;
}

std::string to_text(const Value& value) {
  return std::visit(
      []<typename Type>(const Type& content) {
        if constexpr (std::is_same_v<Type, std::vector<int>>) {
          return fmt::format("{}", fmt::join(content, ","));
        } else {
          return fmt::format("{}", content);
        }
      },
      value);
}

}  // namespace voxflow
