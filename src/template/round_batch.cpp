#include "template/round_batch.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "io/files/file_fault.h"
#include "os/process.h"
#include "runtime/device_pool.h"

namespace voxflow {
namespace {

/// The second search, against a mean, mends a start that one subject's peculiarities have spoilt.
constexpr int rounds_that_search = 2;

Settings round_settings(Settings settings, const TemplateState& state) {
  // The template's intensities are on a scale of their own.
  settings.given["share_range"] = false;
  if (settings.options().chooses && state.findings.preset != settings.options().preset) {
    settings.preset = state.findings.preset;
    settings.given.try_emplace("measure_noise", true);
  }
  if (state.next_round() <= rounds_that_search) return settings;
  settings.given.erase("align");
  settings.use_init();
  // Looking for blanks takes as long as the search.
  if (!state.has_one_sided_blanks) settings.given["one_sided"] = false;
  return settings;
}

RoundRow row_from_report(const std::filesystem::path& field, const nlohmann::json& report) {
  RoundRow row{field};
  for (int axis = 0; axis < 3; ++axis) {
    const nlohmann::json& numbers = report.at("alignment").at(axis);
    row.alignment.linear[axis] = Vec3(numbers.at(0), numbers.at(1), numbers.at(2));
    row.alignment.offset[axis] = numbers.at(3);
  }
  row.similarity = report.at("similarity").at("after");
  for (const Grade grade : {Grade::Doubtful, Grade::Failed}) {
    if (report.at("verdict").at("grade") != name_of(grade)) continue;
    row.grade = grade;
    report.at("verdict").at("reasons").get_to(row.doubts);
    for (const nlohmann::json& warning : report.at("warnings")) row.doubts.push_back(warning);
  }
  if (report.contains("trials")) {
    const nlohmann::json& trials = report.at("trials");
    row.chosen_preset = trials.at("choice");
    if (row.chosen_preset == "multimodal" && row.grade == Grade::Good) {
      row.grade = Grade::Doubtful;
      row.doubts = {"It differs in contrast from the template, which then mixes the two."};
    }
    row.has_one_sided_blank = trials.at("one_sided").at("fixed") > 0 || trials.at("one_sided").at("moving") > 0;
  }
  return row;
}

/// The first template is one of the subjects, whose match with itself says nothing. So it has no vote.
std::string commonest_choice(const std::vector<RoundRow>& rows) {
  const auto itself = std::ranges::max_element(rows, {}, &RoundRow::similarity);
  std::map<std::string, int> votes;
  for (const RoundRow& row : rows) {
    if (&row != &*itself && !row.chosen_preset.empty()) ++votes[row.chosen_preset];
  }
  if (votes.empty()) return "";
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

}  // namespace

std::size_t subjects_at_once(const TemplateJob& job, const std::vector<DeviceInfo>& devices) {
  // A subject spends most of its time in files.
  const int for_each_device = devices[0].is_gpu ? std::clamp(usable_cores(), 4, 8) : 2;
  return job.subjects_at_once.value_or(devices.size() * for_each_device);
}

BatchJob round_batch(const TemplateJob& job, const std::vector<Subject>& subjects, const TemplateFolder& folder,
                     const TemplateState& state, const Shard& shard) {
  const int round = state.next_round();
  const Settings settings = round_settings(job.settings, state);
  Manifest manifest;
  for (const Subject& subject : subjects) {
    manifest.rows.push_back({.name = subject.name,
                             .pair = {.fixed = folder.target(round),
                                      .moving = subject.file,
                                      .moving_reading = job.reading,
                                      .start = settings.has_init ? folder.start(round, subject) : "",
                                      .settings = settings}});
  }
  return {.manifest = {},
          .folder = folder.batch(round),
          .defaults = {settings},
          .shard = shard,
          .rows_at_once = subjects_at_once(job, choose_devices(list_devices(), job.device.selector)),
          .device = job.device,
          .command = job.command,
          .rows = manifest};
}

std::vector<RoundRow> read_round(const TemplateFolder& folder, const std::vector<Subject>& subjects, int round) {
  std::vector<RoundRow> rows;
  for (const Subject& subject : subjects) {
    const std::filesystem::path own = folder.batch(round) / subject.name;
    rows.push_back(naming_file(own / row_report.file, [&] {
      return row_from_report(own / row_field.file, nlohmann::json::parse(std::ifstream(own / row_report.file)));
    }));
  }
  return rows;
}

void learn_from_round(const std::vector<RoundRow>& rows, TemplateState& state) {
  const int round = state.next_round();
  for (std::size_t at = 0; at < rows.size(); ++at) {
    SubjectFindings& subject = state.findings.subjects[at];
    subject.similarity = rows[at].similarity;
    // Only a search can judge two people. The worst verdict stays, as the later templates hold part of the subject
    // itself.
    if (round > rounds_that_search || rows[at].grade < subject.grade) continue;
    subject.grade = rows[at].grade;
    subject.doubts = rows[at].doubts;
  }
  if (round > rounds_that_search) return;
  state.has_one_sided_blanks = std::ranges::any_of(rows, &RoundRow::has_one_sided_blank);
  if (const std::string choice = commonest_choice(rows); !choice.empty()) state.findings.preset = choice;
}

}  // namespace voxflow
