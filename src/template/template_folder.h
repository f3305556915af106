#pragma once

#include "file_jobs/own_files.h"
#include "template/stored_state.h"

namespace voxflow {

/// Of a folder in which only the list can show that a file is voxflow's.
OwnFiles listed_files(const std::filesystem::path& folder);

/// Where a template's files lie, and how far earlier runs with the same images and options got. Only the one process
/// that has claimed the folder may change it. Each function may throw a DataError.
class TemplateFolder {
 public:
  TemplateFolder(const TemplateJob& job, const std::vector<Subject>& subjects);

  /// The template, the table and the page.
  std::array<std::filesystem::path, 3> results() const;
  std::filesystem::path field(const Subject& subject) const;
  /// The template that this round registers to.
  std::filesystem::path target(int round) const;
  /// A subject's alignment to that, from the round before.
  std::filesystem::path start(int round, const Subject& subject) const;
  std::filesystem::path batch(int round) const;

  /// After the last round whose files are all as they were written.
  std::optional<TemplateState> latest_state() const;

  /// Refuses results that would replace an input, or a file that is not voxflow's.
  void require_room() const;

  // The state is removed first and stored last, so it holds wherever the process is killed.

  /// What the state's next round begins with.
  void store_round(const TemplateState& state, const Volume& image, const std::vector<Affine>& starts) const;
  /// `write` makes the results and the fields. The fields of subjects that have left are removed.
  void store_results(const TemplateState& state, const std::function<void()>& write) const;

  /// A round's fields are large, and of no use once the next template is stored.
  void discard_fields_before(int round) const;

 private:
  std::filesystem::path of_round(int round) const;
  FileNames round_names(int round) const;
  FileNames field_names() const;
  void discard_from_rows(int round, const FileNames& names) const;

  const TemplateJob& job_;
  const std::vector<Subject>& subjects_;
  std::filesystem::path rounds_;
  std::filesystem::path fields_;
  std::string signature_;
};

}  // namespace voxflow
