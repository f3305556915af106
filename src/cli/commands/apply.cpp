#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "core/text/text.h"
#include "file_jobs/chain_jobs.h"
#include "io/image/formats.h"

namespace voxflow {
namespace {

std::string quantity_choices() {
  return fmt::format("one of {}", fmt::join(std::span(quantity_names).subspan(1), ", "));
}

void run_apply_command(const Arguments& arguments) {
  auto files = positional_files(arguments, 1, SIZE_MAX, "any transforms, and then the INPUT");
  const std::filesystem::path input = files.back();
  files.pop_back();
  const ApplyOptions options{
      .interpolation =
          arguments.parsed("interpolation", "one of nearest, linear, cubic, quintic, label", parse_interpolation)
              .value_or(Interpolation::Linear),
      .type = pixel_type_option(arguments),
      .fill = arguments.parsed("fill", "a number", parse_number<double>)};
  ReadOptions reading = reading_option(arguments, "uid");
  reading.note = print_note;
  run_apply({.chain = chain_job(arguments, files),
             .input = input,
             .reading = reading,
             .options = options,
             .quantity = arguments.parsed("quantity", quantity_choices(), parse_quantity),
             .chose_interpolation = arguments.has("interpolation"),
             .preserves_mass = arguments.has("preserve-mass")},
            print_warning);
}

}  // namespace

Command apply_command() {
  return {"apply",
          "warp an image or a label map through fields and transforms",
          {"apply [TRANSFORM...] INPUT -o OUTPUT [options]",
           "Brings INPUT from the moving volume's space to the fixed one's, with one interpolation. A TRANSFORM is a\n"
           "field, or an ITK transform. The order is that of ANTs: each voxel of the output passes through the first\n"
           "TRANSFORM first, and INPUT is read where the last one leaves it. So the first lies on the output's side,\n"
           "and the last on the input's. INPUT may have several frames and channels. Vectors and tensors are turned.\n"
           "[FILE,1] is the inverse of a linear transform or a B-spline. With no TRANSFORM, INPUT is only resampled.\n"
           "A field from 'voxflow register' holds its alignment: give it without the file from --affine-out.",
           {{"Options",
             {{"output,o", "FILE", written_endings(Content::scalars)},
              {"reference", "IMAGE",
               "the output's grid; the default is the first field's, or with no TRANSFORM the input's"},
              {"interpolation", "KIND",
               "linear, nearest, cubic or quintic (B-splines), or label (the value with the most weight among the "
               "eight neighbours); the default is label for a label map, and otherwise linear"},
              {"preserve-mass", "",
               "takes the values for a density, and scales them by the change of volume, so that their integral stays; "
               "writes floats"},
              {"type", "TYPE", "the output's pixel type, such as int16 or float32; the default is the input's"},
              {"fill", "VALUE",
               "where the input has no voxel or a missing one; the default is its background: 0, or air in CT"},
              {"quantity", "KIND", "what the values in a voxel are, if the header does not say: " + quantity_choices()},
              {"uid", "UID", "chooses a series in the input's DICOM folder"},
              reference_uid_flag(),
              spacing_flag()}},
            device_flags()},
           "  voxflow apply field.nii moving.nii.gz -o warped.nii.gz --interpolation cubic\n"
           "  voxflow apply field.nii labels.nii.gz -o labels_on_fixed.nii.gz --interpolation label\n"
           "  voxflow apply atlas_to_t1.nii t1_to_fmri.mat fmri.nii -o out.nii --reference atlas_2mm.nii\n"},
          run_apply_command};
}

}  // namespace voxflow
