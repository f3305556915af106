#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "file_jobs/measure_jobs.h"
#include "solver/options/presets.h"

namespace voxflow {
namespace {

FilePair paired_files(const Arguments& arguments, const std::string& kind) {
  FilePair pair{arguments.text("fixed-" + kind), arguments.text("moving-" + kind)};
  if (pair.fixed.empty() != pair.moving.empty())
    throw UsageError(fmt::format("--fixed-{0} and --moving-{0} go together", kind));
  return pair;
}

void run_evaluate_command(const Arguments& arguments) {
  const EvaluateJob job{.transforms = {arguments.positional().begin(), arguments.positional().end()},
                        .images = {arguments.text("fixed"), arguments.text("moving")},
                        .points = paired_files(arguments, "points"),
                        .labels = paired_files(arguments, "labels"),
                        .inverse = arguments.text("inverse"),
                        .mask = arguments.text("mask"),
                        .coordinates = coordinates_option(arguments),
                        .fixed_reading = reading_option(arguments, "fixed-uid"),
                        .moving_reading = reading_option(arguments, "moving-uid"),
                        .options = arguments.has("preset") ? preset(arguments.text("preset")) : Options{},
                        .output = arguments.text("output"),
                        .format = table_format_option(arguments),
                        .device = device_options(arguments)};
  fmt::print("{}", run_evaluate(job, print_warning));
}

}  // namespace

Command evaluate_command() {
  return {"evaluate",
          "measure how good a registration is",
          {"evaluate [TRANSFORM...] [options]",
           "Counts a field's folds and measures the spread of its log Jacobian. With the files for them, it adds the\n"
           "landmark error, Dice and the 95% Hausdorff distance, the similarity, and the inverse consistency. Several\n"
           "transforms form a chain, as in 'voxflow apply'; with none, the files are compared as they lie.",
           {{"Options",
             {{"fixed-points", "FILE", "landmarks in the fixed volume"},
              {"moving-points", "FILE", "their partners, in the same order"},
              coordinates_flag(),
              {"fixed-labels", "FILE", "a label map of the fixed volume"},
              {"moving-labels", "FILE", "one of the moving volume, not warped"},
              {"fixed", "IMAGE", "the fixed volume, for the similarity and for points in voxel indices"},
              {"moving", "IMAGE", "likewise"},
              {"preset", "NAME", "measures the similarity as 'register' does with this preset; the default is motion"},
              {"inverse", "FIELD", "a field that should undo the first"},
              {"mask", "FILE",
               "where the Jacobian and the inverse are measured; by default in the fixed labels, or else in the box "
               "around the fixed landmarks, or else everywhere"},
              {"output,o", "FILE", "takes the figures, in place of stdout"},
              table_format_flag(),
              {"fixed-uid", "UID", "chooses among the series in a DICOM folder"},
              {"moving-uid", "UID", "likewise"},
              spacing_flag()}},
            device_flags()},
           "  voxflow evaluate field.nii --fixed-points fixed.csv --moving-points moving.csv --coordinates lps\n"
           "  voxflow evaluate field.nii --fixed-labels a_labels.nii --moving-labels b_labels.nii -o scores.csv\n"
           "  voxflow evaluate field.nii --fixed a.nii --moving b.nii --inverse inverse.nii --format json\n"},
          run_evaluate_command};
}

}  // namespace voxflow
