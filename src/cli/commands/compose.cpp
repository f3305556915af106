#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "file_jobs/chain_jobs.h"

namespace voxflow {

Command compose_command() {
  return {"compose",
          "join fields and transforms into one",
          {"compose TRANSFORM [TRANSFORM...] -o FIELD [options]",
           "Writes the one field that does what the chain does. The order is that of 'voxflow apply': a point passes\n"
           "through the first TRANSFORM first.",
           {{"Options",
             {{"output,o", "FILE", "a field, or .mat, .tfm or .txt if all transforms are linear"},
              {"reference", "IMAGE", "the field's grid; the default is the first field's"},
              reference_uid_flag(),
              spacing_flag()}},
            device_flags()},
           "  voxflow compose a_to_b.nii b_to_c.nii -o a_to_c.nii\n"
           "  voxflow compose affine.mat -o field.nii --reference fixed.nii\n"},
          [](const Arguments& arguments) {
            run_compose(chain_job(arguments, positional_files(arguments, 1, SIZE_MAX, "one or more transforms")),
                        print_warning);
          }};
}

}  // namespace voxflow
