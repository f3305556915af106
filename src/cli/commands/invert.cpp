#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "file_jobs/chain_jobs.h"

namespace voxflow {

Command invert_command() {
  return {
      "invert",
      "find the field or transform that undoes one",
      {"invert TRANSFORM -o INVERSE [options]",
       "Writes the field that takes moving points to fixed points. With it, 'voxflow apply' brings images from the\n"
       "fixed volume's space to the moving one's.",
       {{"Options",
         {{"output,o", "FILE", "a field, or .mat, .tfm or .txt for a linear transform"},
          {"reference", "IMAGE", "the inverse's grid, usually the moving volume; the default is the field's own"},
          reference_uid_flag(),
          spacing_flag()}},
        device_flags()},
       "  voxflow invert field.nii -o inverse.nii --reference moving.nii.gz\n"
       "  voxflow invert affine.mat -o back.mat\n"},
      [](const Arguments& arguments) {
        run_invert(chain_job(arguments, positional_files(arguments, 1, 1, "one field or transform")), print_warning);
      }};
}

}  // namespace voxflow
