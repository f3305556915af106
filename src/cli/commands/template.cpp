#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "cli/flags/shard_flag.h"
#include "cli/flags/solver_flags.h"
#include "cli/flags/verdict_flags.h"
#include "cli/progress_bar.h"
#include "template/template_job.h"

namespace voxflow {
namespace {

TemplateJob template_job_from(const Arguments& arguments) {
  return {.images = positional_files(arguments, 2, SIZE_MAX, "two or more IMAGES"),
          .folder = required_output(arguments),
          .rounds = arguments.whole_number("rounds", 1, most_template_rounds).value_or(usual_template_rounds),
          .last_round = arguments.whole_number("round", 0, most_template_rounds),
          .shard = shard_option(arguments),
          .settings = solver_settings(arguments),
          .reading = {.spacing = spacing_option(arguments), .channel = channel_option(arguments)},
          .subjects_at_once = arguments.whole_number("jobs", 1, 256),
          .device = device_options(arguments),
          .command = arguments.command_line("template")};
}

/// Names the doubtful scans, and the outliers, which count as doubtful at best.
Grade warn_of_outliers(const std::vector<SubjectFindings>& subjects) {
  Grade worst = Grade::Good;
  const std::vector<std::string> reasons = outlier_reasons(subjects);
  for (std::size_t at = 0; at < subjects.size(); ++at) {
    if (!reasons[at].empty()) {
      print_warning(fmt::format("{} is an outlier. {}", subjects[at].file, reasons[at]));
    } else if (subjects[at].grade == Grade::Doubtful) {
      print_warning(fmt::format("{} is doubtful. {}", subjects[at].file, subjects[at].doubts.at(0)));
    }
    worst = std::max({worst, subjects[at].grade, reasons[at].empty() ? Grade::Good : Grade::Doubtful});
  }
  return worst;
}

void run_template_command(const Arguments& arguments) {
  const TemplateJob job = template_job_from(arguments);
  const Grade required = required_grade(arguments);
  const bool is_quiet = arguments.has("quiet");
  const Stopwatch since_start;
  ProgressBar bar;
  const Observer shown = bar.observer(is_quiet);
  const auto print_round = [&](int round, const RoundFigures& figures) {
    bar.clear();
    if (is_quiet) return;
    tell("round {} of {}, after {:.1f} s: similarity {:.3f}, and the template moved by {:.3g} mm\n", round, job.rounds,
         since_start.seconds(), figures.similarity, figures.shift_mm);
  };
  const auto [findings, registrations] = run_template(job, {shown.warn, shown.progress, print_round});
  bar.clear();
  const bool is_finished = !job.shard && std::ssize(findings.rounds) == job.rounds;
  const Grade worst = is_finished ? warn_of_outliers(findings.subjects) : Grade::Good;
  if (is_finished && findings.ignores_turns)
    print_note("the subjects face different ways, so the mean of their fields is zero only without their turns");
  if (!is_quiet) {
    tell("{} registered in {:.1f} s; {}\n", registrations, since_start.seconds(),
         is_finished ? fmt::format("the template of {} subjects, their fields and report.html are in {}",
                                   job.images.size(), job.folder.string())
                     : fmt::format("{} of {} rounds have ended", findings.rounds.size(), job.rounds));
  }
  enforce(required, worst);
}

FlagGroup template_flags() {
  FlagGroup group{
      "Everyday options",
      {{"output,o", "DIR", "gets template.nii.gz, fields/<name>.nii for each image, subjects.csv and report.html"},
       {"rounds", "N",
        fmt::format("how often all images are registered and averaged; the default is {}", usual_template_rounds)}}};
  for (const Flag& flag : preset_flags()) group.flags.push_back(flag);
  group.flags.insert(group.flags.end(),
                     {{"round", "R", "stops after this round; 0 only prepares the first"},
                      {"shard", "I/N", "with --round, registers one of N shares of the images, and takes no mean"},
                      {"jobs", "N", "images in host memory at once; by default up to 8 for each GPU, or else 2"},
                      channel_flag(),
                      spacing_flag(),
                      require_flag(),
                      {"quiet,q", "", "only warnings, errors and outliers"}});
  return group;
}

}  // namespace

Command template_command() {
  return {"template",
          "build the unbiased mean of many scans, or the half-way space of two",
          {"template IMAGE IMAGE [IMAGE...] -o DIR [options]",
           "Registers all images to their own mean, again and again, until that has their mean shape and is sharp.\n"
           "The order of the images changes nothing. A rerun does only what is missing or has changed.\n"
           "All GPUs are used, or those of --device 0,2.",
           {template_flags(), solver_flags(), device_flags()},
           "  voxflow template scans/*.nii.gz -o study\n"
           "  voxflow template 2023.nii.gz 2024.nii.gz -o halfway\n"
           "  voxflow template scans/*.nii.gz -o study --round 2 --shard 3/16\n"},
          run_template_command};
}

}  // namespace voxflow
