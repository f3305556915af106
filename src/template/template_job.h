#pragma once

#include "batch/batch_job.h"
#include "report/template_report.h"

namespace voxflow {

inline constexpr int usual_template_rounds = 4;
inline constexpr int most_template_rounds = 100;

struct TemplateJob {
  std::vector<std::filesystem::path> images;
  std::filesystem::path folder;
  int rounds = usual_template_rounds;
  /// Stops after this round. Round 0 only makes the first template.
  std::optional<int> last_round{};
  /// Of that round, only these subjects are registered, and no mean is taken.
  std::optional<Shard> shard{};
  Settings settings{};
  ReadOptions reading{};
  std::optional<int> subjects_at_once{};
  DeviceOptions device{};
  std::vector<std::string> command{};
};

/// All are called on one thread at a time, and all but the first may be empty.
struct TemplateObserver {
  Warn warn;
  std::function<void(double)> progress{};  ///< From 0 to 1. It may throw, which ends the job.
  std::function<void(int round, const RoundFigures&)> round_ended{};
};

struct TemplateOutcome {
  TemplateFindings findings;  ///< Of the rounds that have ended, with the subjects in the order of the job's images.
  std::size_t registrations = 0;  ///< Those that were not done before.
};

/// Does what is missing of the rounds. In each, a batch registers all subjects to the template, and their mean in their
/// mean shape becomes the next template (Guimond et al., 2000).
TemplateOutcome run_template(const TemplateJob& job, const TemplateObserver& observer);

}  // namespace voxflow
