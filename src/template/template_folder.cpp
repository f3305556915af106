#include "template/template_folder.h"

#include <fmt/core.h>

#include "core/parallel.h"
#include "core/version.h"
#include "io/files/claimed_folder.h"
#include "io/files/file_fault.h"
#include "io/image/write.h"
#include "io/transform/transform_file.h"
#include "solver/options/option_table.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

constexpr const char* state_name = "state.json";
constexpr const char* target_name = "template.nii";

FileNames template_result_names() { return {"template.nii.gz", "subjects.csv", "report.html"}; }

// As in a batch, the device is left out. So are the images' places, which may change.
std::string template_signature(const TemplateJob& job, const std::vector<Subject>& subjects) {
  std::string facts = fmt::format("{}\n{}\n{}", version(), job.rounds, reading_facts(job.reading));
  for (const auto& [name, value] : option_values(job.settings.options()))
    facts += fmt::format("{}={} {}\n", name, to_text(value), job.settings.given.contains(name));
  for (const Subject& subject : subjects) facts += fmt::format("{} {}\n", subject.survey.digest, subject.name);
  return short_hash(facts);
}

FileNames names_in(const fs::path& folder) {
  FileNames names;
  if (std::error_code missing; !fs::is_directory(folder, missing)) return names;
  naming_file(folder, [&] {
    for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  });
  return names;
}

bool are_all_unchanged(const fs::path& folder, const FileNames& names) {
  return listed_files(folder).unchanged(names).size() == names.size();
}

}  // namespace

OwnFiles listed_files(const fs::path& folder) {
  return {folder, [] { return FileNames(); }};
}

TemplateFolder::TemplateFolder(const TemplateJob& job, const std::vector<Subject>& subjects)
    : job_(job),
      subjects_(subjects),
      rounds_(job.folder / rounds_folder_name),
      fields_(job.folder / "fields"),
      signature_(template_signature(job, subjects)) {}

std::array<fs::path, 3> TemplateFolder::results() const {
  const FileNames names = template_result_names();
  return {job_.folder / names[0], job_.folder / names[1], job_.folder / names[2]};
}

fs::path TemplateFolder::field(const Subject& subject) const { return fields_ / (subject.name + ".nii"); }

fs::path TemplateFolder::of_round(int round) const { return rounds_ / std::to_string(round); }

fs::path TemplateFolder::target(int round) const { return of_round(round) / target_name; }

fs::path TemplateFolder::start(int round, const Subject& subject) const {
  return of_round(round) / (subject.name + ".tfm");
}

fs::path TemplateFolder::batch(int round) const { return of_round(round) / "batch"; }

FileNames TemplateFolder::round_names(int round) const {
  FileNames names{state_name, target_name};
  if (round == 1) return names;
  for (const Subject& subject : subjects_) names.push_back(start(round, subject).filename());
  return names;
}

FileNames TemplateFolder::field_names() const {
  FileNames names;
  for (const Subject& subject : subjects_) names.push_back(field(subject).filename());
  return names;
}

std::optional<TemplateState> TemplateFolder::latest_state() const {
  if (std::optional<TemplateState> state = load_state(rounds_ / state_name, signature_);
      state && are_all_unchanged(job_.folder, template_result_names()) && are_all_unchanged(fields_, field_names()))
    return state;
  for (int round = job_.rounds; round > 0; --round) {
    if (std::optional<TemplateState> state = load_state(of_round(round) / state_name, signature_);
        state && are_all_unchanged(of_round(round), round_names(round)))
      return state;
  }
  return std::nullopt;
}

void TemplateFolder::require_room() const {
  const std::array files = results();
  std::vector<fs::path> outputs(files.begin(), files.end());
  for (const Subject& subject : subjects_) outputs.push_back(field(subject));
  for (const fs::path& output : outputs) refuse_nifti_twin(output);
  for (int round = 1; round <= job_.rounds; ++round) outputs.push_back(target(round));
  refuse_overwriting_inputs(outputs, job_.images);
  listed_files(job_.folder).replaceable(template_result_names());
  // Every shard would read all the earlier fields, which only the last step replaces.
  if (!job_.shard) listed_files(fields_).replaceable(field_names());
}

void TemplateFolder::store_round(const TemplateState& state, const Volume& image,
                                 const std::vector<Affine>& starts) const {
  const int round = state.next_round();
  const fs::path folder = of_round(round);
  const ClaimedFolder claim(folder);
  const OwnFiles own = listed_files(folder);
  own.remove({state_name});
  discard_from_rows(round, {row_field.file, row_report.file});
  own.replace(round_names(round), [&] {
    Outputs outputs({target(round)}, {});
    write_image(outputs, target(round), image);
    outputs.commit();
    for (std::size_t at = 0; at < starts.size(); ++at) {
      const fs::path file = start(round, subjects_[at]);
      Outputs of_start({file}, {});
      write_transform(of_start, file, starts[at]);
      of_start.commit();
    }
    store_state(folder / state_name, signature_, state);
  });
}

void TemplateFolder::store_results(const TemplateState& state, const std::function<void()>& write) const {
  const ClaimedFolder of_fields(fields_);
  const ClaimedFolder of_rounds(rounds_);
  const FileNames current = field_names();
  FileNames others = names_in(fields_);
  std::erase_if(others, [&](const std::string& name) { return std::ranges::count(current, name) > 0; });
  listed_files(rounds_).remove({state_name});
  listed_files(job_.folder).replace(template_result_names(), [&] { listed_files(fields_).replace(current, write); });
  listed_files(fields_).remove(others);
  listed_files(rounds_).replace({state_name}, [&] { store_state(rounds_ / state_name, signature_, state); });
}

void TemplateFolder::discard_from_rows(int round, const FileNames& names) const {
  const FileNames rows = names_in(batch(round));
  parallel_for(rows.size(), [&](std::size_t at) {
    const fs::path row = batch(round) / rows[at];
    if (std::error_code unreachable; fs::is_directory(row, unreachable)) listed_files(row).remove(names);
  });
}

void TemplateFolder::discard_fields_before(int round) const {
  for (int earlier = 1; earlier < round; ++earlier) discard_from_rows(earlier, {row_field.file});
}

}  // namespace voxflow
