#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "core/text/text.h"

namespace voxflow {
namespace {

void run_stats_command(const Arguments& arguments) {
  const auto images = positional_files(arguments, 0, 1, "at most one IMAGE");
  if (!arguments.has("labels")) throw UsageError("stats needs --labels FILE");
  if (images.empty() && arguments.has("percentiles")) throw UsageError("--percentiles needs an IMAGE");
  const StatsJob job{.labels = arguments.text("labels"),
                     .image = images.empty() ? "" : images[0],
                     .percents = arguments.parsed("percentiles", "numbers between commas", parse_number_list<double>)
                                     .value_or(std::vector<double>{5, 50, 95}),
                     .reading = reading_option(arguments, "uid"),
                     .output = arguments.text("output"),
                     .format = table_format_option(arguments),
                     .device = device_options(arguments)};
  fmt::print("{}", run_stats(job, print_warning));
}

}  // namespace

Command stats_command() {
  return {"stats",
          "list each label's volume, and an image's statistics in it",
          {"stats [IMAGE] --labels FILE [options]",
           "Prints a row for each label, with its volume. With an IMAGE, such as a dose, it adds the mean, standard\n"
           "deviation, range, integral and percentiles of the values in the label. The two files lie in one space,\n"
           "on any grids.",
           {{"Options",
             {{"labels", "FILE", "the label map"},
              {"percentiles", "LIST", "from 0 to 100, between commas; the default is 5,50,95"},
              {"output,o", "FILE", "takes the table, in place of stdout"},
              table_format_flag(),
              {"uid", "UID", "chooses a series in the image's DICOM folder"},
              spacing_flag()}},
            device_flags()},
           "  voxflow stats --labels organs.nii.gz\n"
           "  voxflow stats dose.dcm --labels organs.nii.gz --percentiles 2,50,98 -o doses.csv\n"},
          run_stats_command};
}

}  // namespace voxflow
