#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "io/image/formats.h"

namespace voxflow {
namespace {

void run_jacobian_command(const Arguments& arguments) {
  const DerivativeJob job = derivative_job(arguments);
  if (!arguments.has("output") && job.labels.empty())
    throw UsageError("jacobian needs -o FILE, or --labels for a table");
  fmt::print("{}", run_jacobian(job, arguments.has("log"), arguments.text("output"), print_warning));
}

}  // namespace

Command jacobian_command() {
  return {"jacobian",
          "map a field's local change of volume",
          {"jacobian FIELD -o OUTPUT [options]",
           "Writes the determinant of I + du/dx on the field's grid. It is above 1 where tissue is larger in the\n"
           "moving volume than in the fixed one, and at most 0 where the field folds.",
           {derivative_flags({{"output,o", "FILE", written_endings(Content::scalars)},
                              {"log", "", "the natural logarithm; NaN where there is none"}}),
            device_flags()},
           "  voxflow jacobian field.nii -o jacobian.nii.gz\n"
           "  voxflow jacobian field.nii -o atrophy.nii.gz --log --remove-affine --smooth 2\n"
           "  voxflow jacobian field.nii --labels lobes.nii.gz --table lobes.csv\n"},
          run_jacobian_command};
}

}  // namespace voxflow
