#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "cli/flags/solver_flags.h"
#include "cli/flags/verdict_flags.h"
#include "cli/progress_bar.h"
#include "core/stopwatch.h"
#include "io/image/formats.h"
#include "io/text/text.h"
#include "series/series_job.h"

namespace voxflow {
namespace {

std::string series_format(const Arguments& arguments) {
  const std::vector<std::string_view> names = series_format_names();
  const auto known = [&](const std::string& name) {
    return std::ranges::count(names, name) > 0 ? std::optional(name) : std::nullopt;
  };
  return arguments.parsed("format", fmt::format("one of {}", fmt::join(names, ", ")), known).value_or("nii");
}

std::optional<FrameChoice> frame_option(const Arguments& arguments, const char* flag) {
  return arguments.parsed(flag, "a frame's number, from 0, or mean", parse_frame_choice);
}

/// A matrix says all that its field would.
bool wants_series_fields(const Arguments& arguments) {
  if (arguments.has("fields") && arguments.has("no-fields")) throw UsageError("give either --fields or --no-fields");
  return arguments.has("affine-only") ? arguments.has("fields") : !arguments.has("no-fields");
}

SeriesJob series_job_from(const Arguments& arguments) {
  if (arguments.has("coordinates") && !arguments.has("points")) throw UsageError("--coordinates needs --points");
  return {.inputs = positional_files(arguments, 1, SIZE_MAX, "a 4D file, a DICOM folder, or several volumes"),
          .folder = required_output(arguments),
          .reading = {.series_uid = arguments.text("uid"),
                      .spacing = spacing_option(arguments),
                      .note = print_note,
                      .refuses_rounding = arguments.text("type") != "float32",
                      .channel = channel_option(arguments)},
          .reference = frame_option(arguments, "reference").value_or(FrameChoice{}),
          .tracking = {arguments.has("frame-to-frame"), arguments.has("independent")},
          .is_cyclic = arguments.has("cyclic"),
          .smoothing = arguments.parsed("smooth-time", "auto, or a number of frames up to 1000", parse_time_smoothing),
          .time_step = arguments.parsed("time-step", "a positive number of seconds",
                                        [](const std::string& text) { return parse_within(text, 1e-9, 1e12); }),
          .mask = arguments.text("mask"),
          .labels = arguments.text("labels"),
          .points = arguments.text("points"),
          .drawn_on = frame_option(arguments, "drawn-on"),
          .coordinates = coordinates_option(arguments),
          .config = arguments.text("config"),
          .format = series_format(arguments),
          .writes_fields = wants_series_fields(arguments),
          .writes_inverses = arguments.has("inverse"),
          .correction =
              {arguments.parsed("interpolation", "one of nearest, linear, cubic, quintic, label", parse_interpolation)
                   .value_or(Interpolation::Linear),
               arguments.parsed("type", fmt::format("one of {}", fmt::join(pixel_type_names, ", ")), parse_pixel_type),
               arguments.parsed("fill", "a number", parse_number<double>)},
          .report = arguments.text("report"),
          .command = arguments.command_line("series"),
          .frames_at_once = arguments.whole_number("jobs", 1, 32),
          .large = large_volume_options(arguments),
          .settings = solver_settings(arguments),
          .device = device_options(arguments)};
}

void run_series_command(const Arguments& arguments) {
  const Stopwatch watch;
  const SeriesJob job = settled(series_job_from(arguments), arguments.has("labels") || arguments.has("points"));
  const Grade required = required_grade(arguments);
  if (arguments.has("dry-run")) return fmt::print("{}", dry_run(job, print_warning));
  ProgressBar bar;
  const std::vector<FrameRow> rows = run_series(job, bar.observer(arguments.has("quiet")));
  bar.clear();
  const Grade worst = std::ranges::max(rows, {}, &FrameRow::grade).grade;
  if (!arguments.has("quiet") || worst != Grade::Good) {
    tell("Registered {} frames in {:.2f} s: {} doubtful, {} likely failed; see {}\n", rows.size(), watch.seconds(),
         std::ranges::count(rows, Grade::Doubtful, &FrameRow::grade),
         std::ranges::count(rows, Grade::Failed, &FrameRow::grade), (job.folder / "frames.csv").string());
  }
  enforce(required, worst);
}

FlagGroup everyday_series_flags() {
  FlagGroup group{
      "Everyday options",
      {{"output,o", "DIR", "the folder for all outputs; it is made if it is missing"},
       {"report", "FILE.html", "one page with the motion and the labels' volumes over time, and the frames"},
       {"reference", "N", "the frame that the others are registered to, from 0 (the default); or mean"},
       {"affine-only", "", "corrects rigid motion alone, and gives six parameters for each frame"},
       {"smooth-time", "FRAMES", "smooths the motion over about so many frames to each side; or auto"},
       {"cyclic", "", "the first frame follows the last, as in a heartbeat or a breath; implies --smooth-time auto"},
       {"frame-to-frame", "", "registers neighbours and composes the fields, for frames that change their looks"},
       {"independent", "", "starts no frame from its neighbour's field"},
       {"labels", "FILE", "a label map on the reference frame, to carry through all frames"},
       {"points", "FILE", "points on the reference frame; likewise"},
       {"drawn-on", "N", "the frame that the labels and points lie on, or mean; the default is the reference frame"},
       coordinates_flag(),
       {"mask", "FILE", "only where this is not zero counts; on any grid"},
       {"jobs", "N", "frames at once, if they fit; by default 4 on a GPU if they are small, or else 1"},
       require_flag(),
       {"quiet,q", "", "no progress bar and no closing line; warnings and poor verdicts remain"}}};
  for (const Flag& flag : preset_flags()) group.flags.push_back(flag);
  return group;
}

}  // namespace

Command series_command() {
  const std::vector<std::string_view> formats = series_format_names();
  return {
      "series",
      "follow the motion through a time series, and correct it",
      {"series INPUT [INPUT...] -o DIR [options]",
       "Registers every frame to a reference frame. INPUT is a 4D file, a folder of DICOM phases, or several volumes\n"
       "in order of time. DIR gets field_0000.nii and so on, for which FRAME(x + u(x)) matches REFERENCE(x), the\n"
       "motion-corrected series as corrected.nii, and frames.csv with a row for each frame. With --affine-only,\n"
       "matrices take the place of the fields. That and --reference mean add the mean of the corrected frames.",
       {everyday_series_flags(),
        {"Input and output options",
         {channel_flag(),
          {"uid", "UID", "chooses among the series in a DICOM folder, or the images in OME-TIFF"},
          spacing_flag(),
          {"time-step", "SECONDS", "between frames; the default is what the input states"},
          {"format", "NAME",
           "of the images and fields: nii (the default), " + alternatives(std::span(formats).subspan(1))},
          {"no-fields", "", "leaves out the fields"},
          {"fields", "", "writes them with --affine-only too, beside the matrices"},
          {"inverse", "", "adds the fields that lead from each frame to the reference"},
          {"interpolation", "KIND", "of the corrected series: linear (the default), nearest, cubic or quintic"},
          {"type", "TYPE", "its pixel type, such as int16 or float32; the default is the input's"},
          {"fill", "VALUE", "where a frame has no voxel; the default is its background: 0, or air in CT"}}},
        large_volume_flags(),
        solver_flags(),
        device_flags()},
       "  voxflow series cine.nii.gz -o motion --labels end_diastole.nii.gz\n"
       "  voxflow series 4dct/ -o breathing --reference 5 --preset sliding --points tumour.mrk.json\n"
       "  voxflow series bold.nii.gz -o steady --affine-only --report motion.html\n"
       "  voxflow series 4dct/ -o mid_position --reference mean --cyclic\n"
       "  voxflow series t0.mha t1.mha t2.mha -o growth --frame-to-frame --time-step 600\n"},
      run_series_command};
}

}  // namespace voxflow
