#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "cli/flags/solver_flags.h"
#include "cli/flags/verdict_flags.h"
#include "cli/progress_bar.h"
#include "core/text/text.h"
#include "file_jobs/job_plan.h"
#include "io/image/formats.h"
#include "report/tables.h"

namespace voxflow {
namespace {

std::optional<std::vector<double>> parse_weights(const std::string& text, std::size_t count) {
  const std::optional<std::vector<double>> weights = parse_list_within(text, 1e-6, 1e6);
  return weights && weights->size() == count ? weights : std::nullopt;
}

std::vector<ChannelFiles> further_channels(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.positional();
  const std::size_t count = files.size() / 2;
  const std::vector<double> weights =
      arguments
          .parsed("weights", fmt::format("one positive number for each of the {} pairs, separated by commas", count),
                  [&](const std::string& text) { return parse_weights(text, count); })
          .value_or(std::vector(count, 1.0));
  std::vector<ChannelFiles> channels;
  for (std::size_t i = 1; i < count; ++i) channels.push_back({files[2 * i], files[2 * i + 1], weights[i] / weights[0]});
  return channels;
}

GuidanceFiles guidance_files(const Arguments& arguments) {
  for (const std::string kind : {"points", "labels"}) {
    if (arguments.has("fixed-" + kind) != arguments.has("moving-" + kind))
      throw UsageError(fmt::format("--fixed-{0} and --moving-{0} go together", kind));
  }
  return {.fixed_points = arguments.text("fixed-points"),
          .moving_points = arguments.text("moving-points"),
          .fixed_labels = arguments.text("fixed-labels"),
          .moving_labels = arguments.text("moving-labels"),
          .rigid_mask = arguments.text("rigid-mask"),
          .incompressible_mask = arguments.text("incompressible-mask"),
          .coordinates = coordinates_option(arguments)};
}

PairJob job_from(const Arguments& arguments) {
  if (arguments.positional().empty() || arguments.positional().size() % 2 != 0) {
    throw UsageError(fmt::format("register takes two volumes, FIXED and MOVING, or several such pairs, but got {}",
                                 arguments.positional().size()));
  }
  const std::optional<Vec3> spacing = spacing_option(arguments);
  PairJob job{.fixed = arguments.positional()[0],
              .moving = arguments.positional()[1],
              .further_channels = further_channels(arguments),
              .fixed_reading = {arguments.text("fixed-uid"), spacing},
              .moving_reading = {arguments.text("moving-uid"), spacing},
              .fixed_mask = arguments.text("fixed-mask"),
              .moving_mask = arguments.text("moving-mask"),
              .start = arguments.text("init"),
              .config = arguments.text("config"),
              .guidance = guidance_files(arguments),
              .field = arguments.text("output"),
              .inverse = arguments.text("inverse"),
              .affine = arguments.text("affine-out"),
              .ants_prefix = arguments.text("ants-prefix"),
              .warped = arguments.text("warped"),
              .jacobian = arguments.text("jacobian"),
              .confidence = arguments.text("confidence"),
              .json = arguments.text("json"),
              .report = arguments.text("report"),
              .preview = arguments.text("preview"),
              .command = arguments.command_line("register"),
              .contours = {arguments.text("fixed-contours"), arguments.text("moving-contours")},
              .fill = arguments.parsed("fill", "a number", parse_number<float>),
              .large = large_volume_options(arguments),
              .log_energy = arguments.has("log-energy"),
              .settings = solver_settings(arguments),
              .device = device_options(arguments)};
  const bool keeps_result =
      !job.field.empty() || !job.ants_prefix.empty() || (job.settings.affine_only && !job.affine.empty());
  if (!keeps_result && !arguments.has("dry-run"))
    throw UsageError(job.settings.affine_only ? "register needs -o FIELD or --affine-out FILE"
                                              : "register needs -o FIELD");
  if (job.contours[0].empty() != job.contours[1].empty())
    throw UsageError("--fixed-contours and --moving-contours go together");
  if (!job.contours[0].empty() && job.report.empty() && job.preview.empty())
    throw UsageError("--fixed-contours and --moving-contours are for --report or --preview");
  job.fixed_reading.channel = job.moving_reading.channel = channel_option(arguments);
  job.device.profile = arguments.has("profile");
  return job;
}

void print_summary(const RunReport& report) {
  const Summary& summary = report.summary;
  for (const auto& [role, voxels] : {std::pair{"fixed", summary.fixed_padding}, {"moving", summary.moving_padding}}) {
    if (voxels > 0)
      print_note(fmt::format("{}: {} voxels are CT padding and count as missing", text_of(report.files, role), voxels));
  }
  for (const std::string& line : describe_start(summary)) tell("{}\n", line);
  tell(
      "Registered on the {} ({}){} in {:.2f} s: similarity {:.3f} -> {:.3f}, Jacobian {:.2f}..{:.2f}, {} folded "
      "voxels\n",
      report.device.kind, report.device.name, summary.blocks > 1 ? fmt::format(", in {} blocks,", summary.blocks) : "",
      summary.seconds.total, summary.similarity_before, summary.similarity_after, summary.least_jacobian,
      summary.greatest_jacobian, summary.folded_voxels);
}

void run_register(const Arguments& arguments) {
  const PairJob job = job_from(arguments);
  const Grade required = required_grade(arguments);
  if (arguments.has("dry-run")) return fmt::print("{}", dry_run(job, print_warning));
  const bool is_quiet = arguments.has("quiet");
  ProgressBar bar;
  const RunReport report = run_pair(job, bar.observer(is_quiet));
  bar.clear();

  if (job.log_energy) tell("{}", energy_table(report.summary.energies));
  if (job.device.profile) tell("{}", profile_table(report.profile, report.copy_bytes_per_second));
  if (!is_quiet) print_summary(report);
  const Verdict verdict = judge_run(report);
  print_verdict(verdict, is_quiet);
  enforce(required, verdict.grade);
}

FlagGroup everyday_flags() {
  FlagGroup group{"Everyday options", {{"output,o", "FIELD", "the displacement field: " + written_endings()}}};
  for (const Flag& flag : preset_flags()) group.flags.push_back(flag);
  group.flags.insert(
      group.flags.end(),
      {{"report", "FILE.html", "one page that shows whether the registration worked"},
       {"preview", "FILE.png", "one picture of the same"},
       {"fixed-contours", "FILE", "a label map that those two outline; it does not change the field"},
       {"moving-contours", "FILE", "likewise"},
       {"warped", "FILE", "the moving volume on the fixed grid, with all its channels"},
       {"fill", "VALUE", "for --warped, where the moving volume has no voxel; the default is 0, or air in CT"},
       {"inverse", "FILE", "the field on the moving grid that undoes the forward one"},
       {"affine-out", "FILE", "the alignment as an ITK transform: .mat, .tfm or .txt"},
       {"affine-only", "", "stops after the alignment; FIELD holds it alone, and is not needed with --affine-out"},
       {"ants-prefix", "P",
        "writes P0GenericAffine.mat, P1Warp.nii.gz and P1InverseWarp.nii.gz as ANTs does; -o is then not needed"},
       {"init", "FILE", "starts from an ITK transform or an earlier field; --align then refines a transform"},
       {"fixed-mask", "FILE", "compares only where this is not zero; on any grid"},
       {"moving-mask", "FILE", "likewise"},
       {"weights", "W1,W2", "the weights of several FIXED MOVING pairs; equal by default"},
       {"jacobian", "FILE", "the Jacobian determinant of the field"},
       {"confidence", "FILE", "each voxel's expected error in mm; the run takes twice as long"},
       {"json", "FILE", "the verdict, options, quality measures and times of the run"},
       require_flag(),
       {"log-energy", "", "lists the energy after each warp, on stderr and in --json"},
       {"profile", "", "lists each kernel's calls, time and bytes, likewise"},
       {"quiet,q", "", "no progress bar and no closing lines; warnings and a poor verdict remain"}});
  return group;
}

FlagGroup guidance_flags() {
  return {"Guidance",
          {{"fixed-points", "FILE", "landmarks in the fixed volume, which the field takes to their partners"},
           {"moving-points", "FILE", "those partners, in the same order"},
           coordinates_flag(),
           {"fixed-labels", "FILE", "a label map of the fixed volume; the field matches each label with its namesake"},
           {"moving-labels", "FILE", "one of the moving volume"},
           {"rigid-mask", "FILE", "on the fixed volume; each connected part of one value only shifts and turns"},
           {"incompressible-mask", "FILE", "on the fixed volume; tissue keeps its volume where this is not zero"}}};
}

FlagGroup input_flags() {
  return {"Input options",
          {channel_flag(),
           {"fixed-uid", "UID", "chooses among the series in a DICOM folder, or the images in OME-TIFF"},
           {"moving-uid", "UID", "likewise"},
           spacing_flag()}};
}

}  // namespace

Command register_command() {
  return {"register",
          "find the displacement field between two volumes",
          {"register FIXED MOVING [FIXED2 MOVING2 ...] -o FIELD [options]",
           "Finds the field u for which MOVING(x + u(x)) matches FIXED(x). It lies on the fixed grid, in LPS\n"
           "millimetres, as ITK and ANTs read it.",
           {everyday_flags(), guidance_flags(), input_flags(), large_volume_flags(), solver_flags(), device_flags()},
           "  voxflow register exhale.nii.gz inhale.nii.gz -o field.nii --warped warped.nii\n"
           "  voxflow register 2023.mha 2024.mha -o field.nii --report check.html\n"
           "  voxflow register a_t1.nii b_t1.nii a_t2.nii b_t2.nii -o field.nii --preset subjects --weights 2,1\n"
           "  voxflow register a.nrrd b.nrrd -o field.nrrd --preset classic --lambda 20 --warps 8,5,3\n"},
          run_register};
}

}  // namespace voxflow
