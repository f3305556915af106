#pragma once

#include "report/batch_record.h"
#include "study/manifest.h"

namespace voxflow {

/// The folder of one row of a batch, which remembers what was done in it.
class RowFolder {
 public:
  /// `outputs` are the names of the files that the row writes. Looks at the row's inputs as they are now.
  RowFolder(std::filesystem::path folder, const ManifestRow& row, std::vector<std::string> outputs);

  /// Pending unless a record holds for these inputs and options, and its outputs are as they were written.
  RowRecord recall() const;

  /// Follows the outputs, so that a killed run leaves no record of what it did not finish.
  RowRecord record_success(RowRecord record) const;
  /// Leaves an earlier result, which counts again if its inputs come back.
  void record_error(RowRecord record) const;

 private:
  std::optional<RowRecord> load(const char* name) const;
  void store(const char* name, const RowRecord& record) const;

  std::filesystem::path folder_;
  std::vector<std::string> outputs_;
  std::string signature_;
};

}  // namespace voxflow
