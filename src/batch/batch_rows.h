#pragma once

#include <set>

#include "batch/batch_folder.h"
#include "batch/batch_job.h"
#include "report/batch_results.h"

namespace voxflow {

inline FileNames batch_result_names() { return {std::string(batch_table_name), std::string(batch_index_name)}; }

RowRecord failed_row(const std::string& message);

/// The manifest's rows as whole jobs, and how far earlier runs got with them.
class BatchRows {
 public:
  BatchRows(const BatchJob& job, const Warn& warn);

  const Manifest& manifest() const { return manifest_; }
  /// The numbers of the shard's rows.
  const std::vector<std::size_t>& shard() const { return shard_; }
  /// Those that are not done.
  std::vector<std::size_t> due() const;

  RowFolder folder_of(const ManifestRow& row) const;
  RowRecord recall(const ManifestRow& row) const;

  /// Throws a DataError if the results would replace the manifest, or a file that is not voxflow's.
  void require_room_for_results() const;
  OwnFiles own_results() const;

 private:
  bool is_input(const std::filesystem::path& file) const;
  void protect_inputs();
  /// Each row as often as it has records, and once as pending.
  BatchResults recorded_results() const;

  std::filesystem::path folder_;
  std::filesystem::path manifest_file_;
  Manifest manifest_;
  std::vector<std::size_t> shard_;
  std::vector<RowOutput> outputs_{usual_row_outputs.begin(), usual_row_outputs.end()};
  std::set<std::filesystem::path> inputs_;  ///< Of all rows, where their links lead.
};

}  // namespace voxflow
