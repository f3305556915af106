#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "core/text/text.h"
#include "file_jobs/measure_jobs.h"
#include "io/image/formats.h"

namespace voxflow {
namespace {

std::vector<double> average_weights(const Arguments& arguments, std::size_t count) {
  constexpr double most = 1e12;
  const bool is_sum = arguments.has("sum");
  const auto parse = [&](const std::string& text) -> std::optional<std::vector<double>> {
    std::optional<std::vector<double>> weights = parse_list_within(text, is_sum ? -most : 0, most);
    if (!weights || weights->size() != count || (!is_sum && std::ranges::max(*weights) < 1 / most)) return std::nullopt;
    return weights;
  };
  const std::string allowed = fmt::format("one number for each of the {} inputs, separated by commas{}", count,
                                          is_sum ? "" : "; without --sum, none negative and not all zero");
  return arguments.parsed("weights", allowed, parse).value_or(std::vector(count, 1.0));
}

void run_average_command(const Arguments& arguments) {
  if (arguments.has("sum") && arguments.has("vote")) throw UsageError("give either --sum or --vote");
  const FileList inputs = positional_files(arguments, 1, SIZE_MAX, "one or more inputs");
  run_average({.inputs = inputs,
               .output = required_output(arguments),
               .options = {average_weights(arguments, inputs.size()), arguments.has("sum") ? Total::Sum : Total::Mean,
                           arguments.has("vote"), pixel_type_option(arguments)},
               .reference = arguments.text("reference"),
               .reading = {.spacing = spacing_option(arguments), .note = print_note},
               .reference_reading = reading_option(arguments, "reference-uid"),
               .device = device_options(arguments)},
              print_warning);
}

}  // namespace

Command average_command() {
  return {"average",
          "take the mean or sum of images or fields, or a vote among label maps",
          {"average INPUT [INPUT...] -o OUTPUT [options]",
           "Writes the weighted mean of images, or of fields, voxel by voxel. NaN and CT padding are left out.\n"
           "The inputs must have the same voxels, unless --reference names a grid to resample them to.",
           {{"Options",
             {{"output,o", "FILE", written_endings(Content::scalars)},
              {"weights", "W1,W2", "one for each input; 1 by default"},
              {"sum", "", "does not divide by the sum of the weights, which may then be negative"},
              {"vote", "", "takes the label with the most weight; labels that tie share those voxels equally"},
              {"reference", "IMAGE", "the output's grid; inputs are interpolated linearly, and labels by the nearest"},
              {"type", "TYPE",
               "the output's pixel type; the default is float32, float64 if the values need it, or for --vote the "
               "first input's"},
              reference_uid_flag(),
              spacing_flag()}},
            device_flags()},
           "  voxflow average warped_*.nii.gz -o template.nii.gz\n"
           "  voxflow average dose_a.nii dose_b.nii --sum --weights 20,5 --reference ct.nii -o total.nii\n"
           "  voxflow average field.nii --sum --weights 0.5 -o halfway.nii\n"
           "  voxflow average atlas_*_labels.nii.gz --vote -o labels.nii.gz\n"},
          run_average_command};
}

}  // namespace voxflow
