#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/image_flags.h"
#include "file_jobs/convert_image.h"
#include "file_jobs/convert_job.h"

namespace voxflow {
namespace {

std::string convert_description() {
  std::string text =
      "Rewrites a field or a linear transform in another program's convention, or an image in another format,\n"
      "without resampling it.\n"
      "The other commands read itk, slicer and NiftyReg's fields as they are.\n\nConventions:";
  for (const ConventionTraits& convention : conventions) {
    text += fmt::format("\n  {:<23}{}", convention.name, convention.summary);
  }
  return text;
}

std::optional<Convention> convention_option(const Arguments& arguments, const std::string& flag) {
  std::string names;
  for (const ConventionTraits& convention : conventions) {
    names += fmt::format("{}{}", names.empty() ? "one of " : ", ", convention.name);
  }
  return arguments.parsed(flag, names, parse_convention);
}

/// False if the input may be a transform.
bool converted_as_image(const Arguments& arguments) {
  ImageConversion job{positional_files(arguments, 1, 1, "one INPUT").front(), required_output(arguments),
                      reading_option(arguments, "uid"), pixel_type_option(arguments)};
  job.reading.channel = channel_option(arguments);
  const auto has = [&](const char* flag) { return arguments.has(flag); };
  const bool names_image = std::ranges::any_of(std::array{"image", "uid", "type", "channel"}, has);
  const bool names_transform = std::ranges::any_of(std::array{"from", "to", "fixed", "moving"}, has);
  if (names_image && names_transform)
    throw UsageError("--image, --uid, --type and --channel are for images; --from, --to, --fixed and --moving are not");
  if (!names_image && (names_transform || !is_plain_image(job.input, job.reading))) return false;
  convert_image(job, print_warning);
  return true;
}

void run_convert(const Arguments& arguments) {
  if (converted_as_image(arguments)) return;
  run_conversion({.input = positional_files(arguments, 1, 1, "one INPUT").front(),
                  .output = required_output(arguments),
                  .from = convention_option(arguments, "from"),
                  .to = convention_option(arguments, "to").value_or(Convention::itk),
                  .fixed = arguments.text("fixed"),
                  .moving = arguments.text("moving"),
                  .fixed_reading = reading_option(arguments, "fixed-uid"),
                  .moving_reading = reading_option(arguments, "moving-uid")},
                 print_warning);
}

}  // namespace

Command convert_command() {
  return {"convert",
          "convert images, and fields for ANTs, elastix, 3D Slicer, NiftyReg, FSL or NumPy",
          {"convert INPUT -o OUTPUT [--from NAME] [--to NAME] [--fixed IMAGE] [--moving IMAGE]",
           convert_description(),
           {{"Options",
             {{"output,o", "FILE", "the converted field, transform or image"},
              {"from", "NAME", "the input's convention; needed unless its header states it"},
              {"to", "NAME", "the output's convention; the default is itk"},
              {"fixed", "IMAGE", "the fixed image; needed for flirt, from voxels-*, and to make a matrix a field"},
              {"moving", "IMAGE", "the moving image; needed for flirt, fsl-* and voxels-*"},
              {"fixed-uid", "UID", "chooses a series in the fixed DICOM folder"},
              {"moving-uid", "UID", "chooses a series in the moving DICOM folder"},
              spacing_flag()}},
            {"For images",
             {{"image", "", "takes the input as an image, although it has the shape of a field"},
              {"uid", "UID", "chooses a series in a DICOM folder, or an image in OME-TIFF"},
              {"channel", "WHICH", "keeps one channel, from 0, or the brightness of colours; the default is all"},
              {"type", "TYPE", "the pixel type, such as int16 or float32; the default is the input's"}}}},
           "  voxflow convert ct_folder/ -o ct.nii.gz\n"
           "  voxflow convert field.nii.gz --to niftyreg-displacement -o disp.nii.gz\n"
           "  voxflow convert field.nii.gz --to transformix -o parameters.txt\n"
           "  voxflow convert antsComposite.h5 -o field.nii.gz\n"
           "  voxflow convert warp.nii.gz --from fsl-relative --moving t1.nii.gz -o field.nii.gz\n"
           "  voxflow convert flow.npy --from voxels-cxyz --fixed a.nii --moving b.nii -o field.nii.gz\n"},
          run_convert};
}

}  // namespace voxflow
