#include <fmt/core.h>

#include <limits>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/image_flags.h"
#include "file_jobs/chain_jobs.h"

namespace voxflow {
namespace {

bool points_lie_in_fixed(const Arguments& arguments) {
  const std::optional<bool> is_fixed = arguments.parsed("from", "fixed or moving", [](const std::string& side) {
    return side == "fixed" || side == "moving" ? std::optional(side == "fixed") : std::nullopt;
  });
  if (!is_fixed) throw UsageError("say in which image the points lie: --from fixed or --from moving");
  return *is_fixed;
}

void run_points(const Arguments& arguments) {
  const auto files = positional_files(arguments, 2, std::numeric_limits<std::size_t>::max(), "a TRANSFORM and POINTS");
  const PointsJob job{.transforms = {files.begin(), files.end() - 1},
                      .input = files.back(),
                      .output = required_output(arguments),
                      .from_fixed = points_lie_in_fixed(arguments),
                      .coordinates = coordinates_option(arguments),
                      .output_coordinates = coordinates_option(arguments, "output-coordinates"),
                      .format = arguments.parsed("format", "one of csv, tsv, text, elastix, fcsv, mrk.json, napari",
                                                 parse_point_format),
                      .fixed = arguments.text("fixed"),
                      .moving = arguments.text("moving"),
                      .fixed_reading = reading_option(arguments, "fixed-uid"),
                      .moving_reading = reading_option(arguments, "moving-uid")};
  const PointsOutcome outcome = move_point_file(job, print_warning);
  if (arguments.has("quiet")) return;
  tell("Moved {} point(s) to the {} image, in {} coordinates\n", outcome.count, job.from_fixed ? "moving" : "fixed",
       name_of(outcome.coordinates));
}

}  // namespace

Command points_command() {
  return {"points",
          "move a list of points from one image to the other",
          {"points TRANSFORM [TRANSFORM...] POINTS -o OUTPUT --from fixed|moving [options]",
           "Moves points between the fixed and the moving image, either way, with the fields and linear transforms\n"
           "as 'register' wrote them; no inverse is needed. Several go in order from the fixed to the moving image,\n"
           "whatever --from says. POINTS is CSV, plain text, an elastix, transformix or napari list, .mrk.json or\n"
           ".fcsv. Further columns and properties are kept.",
           {{"Options",
             {{"output,o", "FILE", "the moved points: .csv, .tsv, .txt, .mrk.json or .fcsv"},
              {"from", "WHICH", "fixed or moving: the image in which POINTS lie"},
              coordinates_flag(),
              {"output-coordinates", "KIND", "likewise for the output; by default those of POINTS"},
              {"fixed", "IMAGE", "the fixed image; needed only for voxel indices in it"},
              {"moving", "IMAGE", "the moving image; likewise"},
              {"fixed-uid", "UID", "chooses among the series in a DICOM folder"},
              {"moving-uid", "UID", "likewise"},
              spacing_flag(),
              {"format", "NAME", "of the output, whatever its name: csv, tsv, text, elastix, fcsv, mrk.json or napari"},
              {"quiet,q", "", "no closing line; warnings remain"}}}},
           "  voxflow points field.nii tumour.mrk.json -o tumour_later.mrk.json --from fixed\n"
           "  voxflow points field.nii marks.csv -o marks_fixed.csv --from moving --coordinates ras\n"
           "  voxflow points field.nii a.txt -o b.txt --from fixed --coordinates voxel --fixed a.nii --moving b.nii\n"},
          run_points};
}

}  // namespace voxflow
