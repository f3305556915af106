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

/// Leaves the label maps in `inputs`.
FileList take_atlases(const Arguments& arguments, FileList& inputs) {
  for (const std::string flag : {"sum", "reference"}) {
    if (arguments.has(flag)) throw UsageError("give either --fuse or --" + flag);
  }
  if (inputs.size() % 2 != 0) {
    throw UsageError(fmt::format("--fuse takes the warped atlases and then as many label maps, but there are {} inputs",
                                 inputs.size()));
  }
  const auto middle = inputs.begin() + std::ssize(inputs) / 2;
  FileList atlases(inputs.begin(), middle);
  inputs.erase(inputs.begin(), middle);
  return atlases;
}

void run_average_command(const Arguments& arguments) {
  if (arguments.has("sum") && arguments.has("vote")) throw UsageError("give either --sum or --vote");
  FileList inputs = positional_files(arguments, 1, SIZE_MAX, "one or more inputs");
  const FileList atlases = arguments.has("fuse") ? take_atlases(arguments, inputs) : FileList();
  run_average({.inputs = inputs,
               .output = required_output(arguments),
               .options = {average_weights(arguments, inputs.size()), arguments.has("sum") ? Total::Sum : Total::Mean,
                           arguments.has("vote") || arguments.has("fuse"), pixel_type_option(arguments)},
               .reference = arguments.text("reference"),
               .reading = {.spacing = spacing_option(arguments), .note = print_note},
               .reference_reading = reading_option(arguments, "reference-uid"),
               .device = device_options(arguments),
               .target = arguments.text("fuse"),
               .atlases = atlases},
              print_warning);
}

}  // namespace

Command average_command() {
  return {"average",
          "take the mean or sum of images or fields, or vote among or fuse label maps",
          {"average INPUT [INPUT...] -o OUTPUT [options]",
           "Writes the weighted mean of images, or of fields, voxel by voxel. NaN and CT padding are left out.\n"
           "The inputs must have the same voxels, unless --reference names a grid to resample them to.",
           {{"Options",
             {{"output,o", "FILE", written_endings(Content::scalars)},
              {"weights", "W1,W2", "one for each input; 1 by default"},
              {"sum", "", "does not divide by the sum of the weights, which may then be negative"},
              {"vote", "", "takes the label with the most weight; labels that tie share those voxels equally"},
              {"fuse", "TARGET",
               "a vote in which each atlas counts more where it looks like this image; the inputs are the warped "
               "atlases, and then their warped labels in the same order"},
              {"reference", "IMAGE", "the output's grid; inputs are interpolated linearly, and labels by the nearest"},
              {"type", "TYPE",
               "the output's pixel type; the default is float32, float64 if the values need it, or for labels the "
               "first input's"},
              reference_uid_flag(),
              spacing_flag()}},
            device_flags()},
           "  voxflow average warped_*.nii.gz -o mean.nii.gz\n"
           "  voxflow average dose_a.nii dose_b.nii --sum --weights 20,5 --reference ct.nii -o total.nii\n"
           "  voxflow average field.nii --sum --weights 0.5 -o halfway.nii\n"
           "  voxflow average atlas_*_labels.nii.gz --vote -o labels.nii.gz\n"
           "  voxflow average out/*/warped.nii out/*/warped_labels.nii.gz --fuse scan.nii.gz -o labels.nii.gz\n"},
          run_average_command};
}

}  // namespace voxflow
