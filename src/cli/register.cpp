#include <fmt/core.h>

#include <cmath>

#include "cli/commands.h"
#include "cli/device_flags.h"
#include "cli/progress_bar.h"
#include "cli/solver_flags.h"
#include "core/text.h"
#include "pipeline/pair_job.h"
#include "report/tables.h"

namespace voxflow {
namespace {

std::optional<Vec3> parse_spacing(const std::string& text) {
  const std::vector<std::string_view> pieces = split(text, text.find('x') == std::string::npos ? ',' : 'x');
  if (pieces.size() != 3) return std::nullopt;
  Vec3 spacing;
  for (int axis = 0; axis < 3; ++axis) {
    spacing[axis] = parse_number<double>(pieces[axis]).value_or(0);
    if (!(spacing[axis] > 0 && std::isfinite(spacing[axis]))) return std::nullopt;
  }
  return spacing;
}

PairJob job_from(const Arguments& arguments) {
  if (arguments.positional().size() != 2) {
    throw UsageError(
        fmt::format("register takes two volumes, FIXED and MOVING, but got {}", arguments.positional().size()));
  }
  if (!arguments.has("output")) throw UsageError("register needs -o FIELD");
  const std::optional<Vec3> spacing =
      arguments.parsed("spacing", "three positive numbers such as 0.5,0.5,2", parse_spacing);
  PairJob job{.fixed = arguments.positional()[0],
              .moving = arguments.positional()[1],
              .fixed_reading = {arguments.text("fixed-uid"), spacing},
              .moving_reading = {arguments.text("moving-uid"), spacing},
              .config = arguments.text("config"),
              .field = arguments.text("output"),
              .warped = arguments.text("warped"),
              .jacobian = arguments.text("jacobian"),
              .json = arguments.text("json"),
              .fill = arguments.parsed("fill", "a number", parse_number<float>),
              .log_energy = arguments.has("log-energy"),
              .options = solver_options(arguments),
              .device = device_options(arguments)};
  job.device.profile = arguments.has("profile");
  return job;
}

void run_register(const Arguments& arguments) {
  const PairJob job = job_from(arguments);
  const bool is_quiet = arguments.has("quiet");
  ProgressBar bar;
  Observer observer;
  observer.warn = [&](const std::string& warning) {
    bar.clear();
    fmt::print(stderr, "voxflow: warning: {}\n", warning);
  };
  if (!is_quiet && ProgressBar::is_useful()) observer.progress = [&](double fraction) { bar.show(fraction); };
  const RunReport report = run_pair(job, observer);
  bar.clear();

  const Summary& summary = report.summary;
  if (job.log_energy) fmt::print(stderr, "{}", energy_table(summary.energies));
  if (job.device.profile) fmt::print(stderr, "{}", profile_table(report.profile, report.copy_bytes_per_second));
  if (is_quiet) return;
  fmt::print(
      stderr,
      "Registered on the {} ({}) in {:.2f} s: similarity {:.3f} -> {:.3f}, Jacobian {:.2f}..{:.2f}, {} folded voxels\n",
      report.device.kind, report.device.name, summary.seconds.total, summary.similarity_before,
      summary.similarity_after, summary.least_jacobian, summary.greatest_jacobian, summary.folded_voxels);
}

FlagGroup everyday_flags() {
  FlagGroup group{"Everyday options", {{"output,o", "FIELD", "the displacement field: .nii, .nii.gz, .mha or .nrrd"}}};
  for (const Flag& flag : preset_flags()) group.flags.push_back(flag);
  group.flags.insert(
      group.flags.end(),
      {{"warped", "FILE", "the moving volume on the fixed grid"},
       {"fill", "VALUE", "for --warped, where the moving volume has no voxel; the default is its least value"},
       {"jacobian", "FILE", "the Jacobian determinant of the field"},
       {"json", "FILE", "the options, quality measures and times of the run"},
       {"log-energy", "", "lists the energy after each warp, on stderr and in --json"},
       {"profile", "", "lists each kernel's calls, time and bytes, likewise"},
       {"quiet,q", "", "no progress bar and no closing line; warnings remain"}});
  return group;
}

FlagGroup input_flags() {
  return {"Input options",
          {{"fixed-uid", "UID", "chooses among the series in a DICOM folder"},
           {"moving-uid", "UID", "likewise"},
           {"spacing", "X,Y,Z", "the voxel size in mm, for files that have none"}}};
}

}  // namespace

Command register_command() {
  return {"register",
          "find the displacement field between two volumes",
          {"register FIXED MOVING -o FIELD [options]",
           "Finds the field u for which MOVING(x + u(x)) matches FIXED(x). It lies on the fixed grid, in LPS\n"
           "millimetres, as ITK and ANTs read it.",
           {everyday_flags(), input_flags(), solver_flags(), device_flags()},
           "  voxflow register exhale.nii.gz inhale.nii.gz -o field.nii --warped warped.nii\n"
           "  voxflow register 2023.mha 2024.mha -o field.nii --align center --json run.json\n"
           "  voxflow register a.nrrd b.nrrd -o field.nrrd --preset classic --lambda 20 --warps 8,5,3\n"},
          run_register};
}

}  // namespace voxflow
