#pragma once

#include "study/batch_folder.h"
#include "study/batch_job.h"

namespace voxflow {

RowRecord erring_row(const std::string& message);

/// The manifest's rows as whole jobs, and how far earlier runs got with them.
class BatchRows {
 public:
  BatchRows(const BatchJob& job, const Warn& warn);

  const Manifest& manifest() const { return manifest_; }
  std::size_t in_shard() const { return shard_.size(); }
  /// The numbers of the shard's rows that are not done.
  std::vector<std::size_t> due() const;

  RowFolder folder_of(const ManifestRow& row) const;
  RowRecord recall(const ManifestRow& row) const;

 private:
  void protect_inputs();

  std::filesystem::path folder_;
  Manifest manifest_;
  std::vector<std::size_t> shard_;
  std::vector<RowOutput> outputs_{{"output", "field.nii", &PairJob::field}, {"json", "run.json", &PairJob::json}};
};

}  // namespace voxflow
