#pragma once

#include "batch/manifest.h"
#include "file_jobs/own_files.h"
#include "report/batch_record.h"

namespace voxflow {

/// The folder of one row of a batch, which remembers what was done in it.
class RowFolder {
 public:
  using IsInput = std::function<bool(const std::filesystem::path&)>;

  /// `outputs` are the names of the files that the row writes. Looks at the row's inputs as they are now.
  RowFolder(std::filesystem::path folder, const ManifestRow& row, FileNames outputs, IsInput is_input);

  /// Pending unless a record holds for these inputs and options, and has the outputs as they were written.
  RowRecord recall() const;
  /// Whatever they hold for.
  std::vector<RowRecord> records() const;

  /// Throws a DataError if an output would replace a file that is not voxflow's.
  void require_room() const;

  /// Runs `write`, which publishes the outputs, and then records its result; so a killed run leaves no record of what
  /// it did not finish. Warns of each file that it replaces, removes or sets aside.
  RowRecord publish(const std::function<RowRecord()>& write, const Warn& warn) const;
  /// Leaves an earlier result, which counts again if its inputs come back.
  void record_error(RowRecord record) const;

 private:
  OwnFiles own_files() const;
  FileNames unproven_outputs() const;
  FileNames set_aside_unproven_outputs() const;
  void settle_aside(const FileNames& names, const Warn& warn) const;
  std::optional<RowRecord> load(const char* name) const;
  void store(const char* name, const RowRecord& record) const;
  std::string signature_with(const RowRecord& record) const;
  bool is_intact(const RowRecord& record, const std::string& output) const;
  void remove_stale_outputs(const RowRecord& earlier, const RowRecord& record, const Warn& warn) const;

  std::filesystem::path folder_;
  FileNames outputs_;
  IsInput is_input_;
  std::string facts_;  ///< The inputs and options.
  std::string first_release_facts_;
};

}  // namespace voxflow
