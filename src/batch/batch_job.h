#pragma once

#include "batch/manifest.h"
#include "report/batch_record.h"
#include "report/measure_table.h"

namespace voxflow {

/// A file in each row's folder.
struct RowOutput {
  const char* name;
  const char* file;
  std::filesystem::path PairJob::*path;
};

inline constexpr RowOutput row_report{"json", "run.json", &PairJob::json};
inline constexpr RowOutput row_field{"output", "field.nii", &PairJob::field};
inline constexpr std::array usual_row_outputs{row_field, row_report};
inline constexpr std::array<RowOutput, 7> optional_row_outputs{
    {{"warped", "warped.nii", &PairJob::warped},
     {"inverse", "inverse.nii", &PairJob::inverse},
     {"jacobian", "jacobian.nii", &PairJob::jacobian},
     {"report", "report.html", &PairJob::report},
     {"preview", "preview.png", &PairJob::preview},
     {"confidence", "confidence.nii", &PairJob::confidence},
     {"warped_labels", "warped_labels.nii.gz", &PairJob::warped_labels}}};

/// Every `count`th row, from row `number` on; both count from 1.
struct Shard {
  int number = 1;
  int count = 1;
};

struct BatchJob {
  std::filesystem::path manifest;
  std::filesystem::path folder;
  RowDefaults defaults;
  std::vector<RowOutput> further_outputs{};
  Shard shard{};
  std::optional<int> rows_at_once{};
  LargeVolumeOptions large{};  ///< Its host memory is for all rows at once.
  DeviceOptions device{};
  std::vector<std::string> command{};  ///< For the reports.
  std::optional<Manifest> rows{};      ///< In place of the manifest's file.
};

/// All are called on one thread at a time.
struct BatchObserver {
  Warn warn;
  /// A row has ended, as number `ended` of the `due` ones that were not done before.
  std::function<void(const std::string& name, const RowRecord& record, std::size_t ended, std::size_t due)> row_ended;
  Warn note{};  ///< Is told how many voxels of a volume are CT padding.
};

/// Of the shard's rows.
struct BatchTally {
  std::size_t registered = 0;
  std::size_t skipped = 0;
  std::size_t errors = 0;
  std::size_t device_errors = 0;  ///< Among `errors`.
  std::vector<Grade> grades{};    ///< Of the rows that were registered or skipped.
  MeasureTable table{};           ///< As in the folder, with the rows of all shards.
};

/// Runs the rows that are not done, and writes the results of all rows, those of other shards too.
BatchTally run_batch(const BatchJob& job, const BatchObserver& observer);

/// Checks the headers of the shard's rows that are not done, and says what they will need. Writes nothing. Warns of
/// each row that cannot run, and then throws a DataError.
std::string dry_run(const BatchJob& job, const Warn& warn);

}  // namespace voxflow
