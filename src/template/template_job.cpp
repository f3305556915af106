#include "template/template_job.h"

#include <fmt/core.h>

#include <set>

#include "io/files/claimed_folder.h"
#include "io/files/input_watch.h"
#include "io/image/write.h"
#include "template/round_batch.h"
#include "template/round_mean.h"
#include "template/template_grid.h"

namespace voxflow {
namespace {

void check_template_job(const TemplateJob& job) {
  if (job.images.size() < 2) throw UsageError("a template needs two or more images");
  if (job.last_round > job.rounds) {
    throw UsageError(
        fmt::format("{} is {}, but there are only {} rounds", setting("round"), *job.last_round, job.rounds));
  }
  if (job.shard && job.last_round.value_or(0) == 0)
    throw UsageError(fmt::format("{} needs {}, from 1", setting("shard"), setting("round")));
}

class TemplateRun {
 public:
  TemplateRun(const TemplateJob& job, const TemplateObserver& observer)
      : job_(job), observer_(observer), inputs_(job.images) {}

  TemplateOutcome run() {
    // Shards take turns at what precedes their round, and then work side by side.
    std::optional<ClaimedFolder> claim(std::in_place, job_.folder);
    subjects_ = survey_subjects(job_);
    const TemplateFolder folder(job_, subjects_);
    std::optional<TemplateState> state = folder.latest_state();
    if (!state || state->next_round() <= job_.rounds) folder.require_room();
    if (!state) state = start(folder);
    while (state->next_round() <= job_.last_round.value_or(job_.rounds)) {
      const bool is_shared = job_.shard && state->next_round() == job_.last_round;
      if (is_shared) claim.reset();
      register_subjects(folder, *state, is_shared ? *job_.shard : Shard{});
      if (is_shared) return outcome(*state);
      state = end_round(folder, *state);
      folder.discard_fields_before(state->next_round());
    }
    // A run may have been killed just before it did so.
    folder.discard_fields_before(state->next_round());
    return outcome(*state);
  }

 private:
  /// The first template is one subject. A plain mean would be no start for subjects that lie apart or are turned.
  TemplateState start(const TemplateFolder& folder) const {
    const Subject& seed = subjects_[most_typical(subjects_)];
    const Volume image = binned(read_scaled(job_, seed), round_spacing(seed.survey.grid, job_.rounds - 1));
    TemplateState state;
    state.findings.subjects.resize(subjects_.size());
    state.findings.preset = job_.settings.options().preset;
    inputs_.check();
    folder.store_round(state, image, {});
    return state;
  }

  void register_subjects(const TemplateFolder& folder, const TemplateState& state, const Shard& shard) {
    std::string first_error;
    const auto row_ended = [&](const std::string&, const RowRecord& record, std::size_t ended, std::size_t due) {
      if (record.status != RowRecord::Status::Done && first_error.empty()) first_error = record.messages[0];
      tell_progress(2 * (state.next_round() - 1), static_cast<double>(ended) / static_cast<double>(due));
    };
    const BatchTally tally = run_batch(round_batch(job_, subjects_, folder, state, shard), {warn_, row_ended});
    registrations_ += tally.registered;
    if (tally.errors == 0) return;
    const std::string message = fmt::format("round {}: {} subject(s) could not be registered; {}", state.next_round(),
                                            tally.errors, first_error);
    if (tally.device_errors > 0) throw DeviceError(message);
    throw DataError(message);
  }

  TemplateState end_round(const TemplateFolder& folder, TemplateState state) {
    const int round = state.next_round();
    const std::vector<RoundRow> rows = read_round(folder, subjects_, round);
    RoundMean mean(job_, subjects_, rows, folder.target(round), warn_);
    const auto progress = [&](double share) { tell_progress(2 * round - 1, share); };
    learn_from_round(rows, state);
    mean.find_shape(job_.rounds - round, state.findings);
    if (round < job_.rounds) {
      const Volume image = mean.image(progress);
      inputs_.check();
      folder.store_round(state, image, mean.alignments());
    } else {
      folder.store_results(state, [&] { write_results(folder, mean, state, progress); });
    }
    if (observer_.round_ended) observer_.round_ended(round, state.findings.rounds.back());
    return state;
  }

  void write_results(const TemplateFolder& folder, RoundMean& mean, const TemplateState& state,
                     const std::function<void(double)>& progress) const {
    constexpr int small_picture = 96;
    std::vector<std::string> pictures(subjects_.size());
    Volume image = mean.image(progress, [&](std::size_t at, const Field& field, const Volume& warped) {
      const std::filesystem::path file = folder.field(subjects_[at]);
      Outputs outputs({file}, {});
      write_aligned_field(outputs, file, field, mean.alignments()[at]);
      outputs.commit();
      pictures[at] = middle_slices_html(warped, small_picture);
    });
    std::ranges::replace_if(
        image.writable(), [](float value) { return std::isnan(value); }, 0);
    inputs_.check();
    const auto [image_file, table, page] = folder.results();
    const TemplateFindings findings = outcome(state).findings;
    std::vector<std::string> pictures_as_given(pictures.size());
    for (std::size_t at = 0; at < pictures.size(); ++at)
      pictures_as_given[subjects_[at].place] = std::move(pictures[at]);
    Outputs outputs({image_file, table, page}, {});
    write_image(outputs, image_file, image);
    write_text(outputs, table, format_table(subjects_table(findings.subjects), TableFormat::Csv));
    write_text(outputs, page, template_page(findings, image, pictures_as_given));
    outputs.commit();
  }

  TemplateOutcome outcome(const TemplateState& state) const {
    TemplateOutcome made{state.findings, registrations_};
    for (std::size_t at = 0; at < subjects_.size(); ++at) {
      SubjectFindings& own = made.findings.subjects[subjects_[at].place];
      own = state.findings.subjects[at];
      own.name = subjects_[at].name;
      own.file = subjects_[at].file.string();
    }
    return made;
  }

  /// A round has two steps: its batch, and its mean.
  void tell_progress(int steps_done, double share_of_next) {
    const std::scoped_lock lock(mutex_);
    if (observer_.progress) observer_.progress((steps_done + share_of_next) / (2 * job_.rounds));
  }

  const TemplateJob& job_;
  const TemplateObserver& observer_;
  InputWatch inputs_;
  std::vector<Subject> subjects_;
  std::size_t registrations_ = 0;
  std::mutex mutex_;
  std::set<std::string> told_;
  /// Each round would repeat a subject's warnings.
  Warn warn_ = [this](const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    if (told_.insert(warning).second) observer_.warn(warning);
  };
};

}  // namespace

TemplateOutcome run_template(const TemplateJob& job, const TemplateObserver& observer) {
  check_template_job(job);
  return TemplateRun(job, observer).run();
}

}  // namespace voxflow
