#include <fmt/core.h>

#include <algorithm>

#include "batch/batch_job.h"
#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "cli/flags/shard_flag.h"
#include "cli/flags/solver_flags.h"
#include "cli/flags/verdict_flags.h"
#include "core/text/spelling.h"

namespace voxflow {
namespace {

std::string flag_for(const RowOutput& output) { return setting(output.name).substr(2); }

BatchJob batch_job_from(const Arguments& arguments) {
  BatchJob job{.manifest = positional_files(arguments, 1, 1, "one MANIFEST")[0],
               .folder = required_output(arguments),
               .defaults = {solver_settings(arguments), coordinates_option(arguments), spacing_option(arguments),
                            channel_option(arguments)},
               .shard = shard_option(arguments).value_or(Shard{}),
               .rows_at_once = arguments.whole_number("jobs", 1, 256),
               .large = large_volume_options(arguments),
               .device = device_options(arguments),
               .command = arguments.command_line("batch")};
  for (const RowOutput& output : optional_row_outputs) {
    if (arguments.has(flag_for(output))) job.further_outputs.push_back(output);
  }
  return job;
}

void run_batch_command(const Arguments& arguments) {
  const BatchJob job = batch_job_from(arguments);
  const Grade required = required_grade(arguments);
  if (arguments.has("dry-run")) return fmt::print("{}", dry_run(job, print_warning));
  const bool is_quiet = arguments.has("quiet");
  const Stopwatch since_start;
  const auto print_row = [&](const std::string& name, const RowRecord& record, std::size_t ended, std::size_t due) {
    const bool is_done = record.status == RowRecord::Status::Done;
    if (is_done && is_quiet && record.grade != Grade::Failed) return;
    tell("[{}/{}] {}: {}\n", ended, due, name, is_done ? name_of(record.grade) : "error: " + record.messages[0]);
  };
  const BatchTally tally = run_batch(job, {print_warning, print_row, print_note});
  const std::string outcome = fmt::format(
      "{} registered, {} done before, {} with errors, in {:.1f} s: {} doubtful, {} likely failed; wrote {} and {}",
      tally.registered, tally.skipped, tally.errors, since_start.seconds(),
      std::ranges::count(tally.grades, Grade::Doubtful), std::ranges::count(tally.grades, Grade::Failed),
      (job.folder / batch_table_name).string(), (job.folder / batch_index_name).string());
  if (tally.device_errors > 0) throw DeviceError(outcome);
  if (tally.errors > 0) throw DataError(outcome);
  const Grade worst = tally.grades.empty() ? Grade::Good : std::ranges::max(tally.grades);
  if (!is_quiet || worst != Grade::Good) tell("{}\n", outcome);
  enforce(required, worst);
}

FlagGroup batch_flags() {
  FlagGroup group{"Everyday options", {{"output,o", "DIR", "gets a folder for each row, results.csv and index.html"}}};
  for (const Flag& flag : preset_flags()) group.flags.push_back(flag);
  for (const RowOutput& output : optional_row_outputs)
    group.flags.push_back({flag_for(output), "", fmt::format("also writes {} for each row", output.file)});
  group.flags.insert(group.flags.end(),
                     {{"shard", "I/N", "runs rows I, I+N, I+2N and so on; shards may run at once in one DIR"},
                      {"jobs", "N", "rows in host memory at once; by default 4 for each GPU, or else 2"},
                      channel_flag(),
                      coordinates_flag(),
                      spacing_flag(),
                      require_flag(),
                      {"quiet,q", "", "only warnings, errors and poor verdicts"}});
  return group;
}

}  // namespace

Command batch_command() {
  return {
      "batch",
      "register many pairs, on all GPUs",
      {"batch MANIFEST.csv -o DIR [options]",
       "Registers each row of the manifest into DIR/<name>/field.nii. It needs the columns name, fixed and moving,\n"
       "with paths relative to the manifest. It may have fixed_mask, moving_mask, init, fixed_uid, moving_uid;\n"
       "fixed_labels and moving_labels for Dice, or moving_labels alone for --warped-labels;\n"
       "fixed_points, moving_points and coordinates for the landmark error;\n"
       "guide_fixed_labels, guide_moving_labels, guide_fixed_points, guide_moving_points, rigid_mask and\n"
       "incompressible_mask, which guide the registration; and preset and any solver option, which override the\n"
       "flags. A bad row is recorded and the rest go on. A rerun does only what is missing or has changed.\n"
       "All GPUs are used, or those of --device 0,2.",
       {batch_flags(), large_volume_flags(), solver_flags(), device_flags()},
       "  voxflow batch study.csv -o results --preset followup --report\n"
       "  voxflow batch atlases.csv -o out --warped --warped-labels\n"
       "  voxflow batch study.csv -o results --shard 3/16\n"},
      run_batch_command};
}

}  // namespace voxflow
