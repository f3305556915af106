#include "batch/batch_rows.h"

#include "batch/unlisted_outputs.h"
#include "core/text/spelling.h"
#include "io/image/formats.h"

namespace voxflow {
namespace {

std::string overwrites_input() {
  return "would overwrite an input of this batch; choose another folder with " + setting("output");
}

std::filesystem::path place_on_disk(const std::filesystem::path& path) {
  std::error_code unreachable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
}

/// Empty if there is none.
std::string fault_of_labels(const ManifestRow& row) {
  const bool warps_labels = !row.pair.warped_labels.empty();
  if (row.truth.moving_labels.empty()) return warps_labels ? "warped labels need moving_labels, which is empty" : "";
  if (warps_labels || !row.truth.fixed_labels.empty()) return "";
  const bool has_flags = users_spelling == Spelling::Flags;
  return "moving_labels needs fixed_labels to be scored against, or " +
         (has_flags ? setting("warped_labels") : setting("also", "warped_labels"));
}

}  // namespace

RowRecord failed_row(const std::string& message) { return {.status = RowRecord::Status::Error, .messages = {message}}; }

BatchRows::BatchRows(const BatchJob& job, const Warn& warn)
    : folder_(job.folder),
      manifest_file_(job.manifest),
      manifest_(job.rows ? *job.rows : read_manifest(job.manifest, job.defaults, warn)) {
  outputs_.insert(outputs_.end(), job.further_outputs.begin(), job.further_outputs.end());
  for (ManifestRow& row : manifest_.rows) {
    row.pair.large = job.large;
    row.pair.device = job.device;
    row.pair.command = job.command;
    for (const RowOutput& output : outputs_) row.pair.*output.path = folder_ / row.name / output.file;
    if (row.fault.empty()) row.fault = fault_of_labels(row);
  }
  protect_inputs();
  for (std::size_t row = job.shard.number - 1; row < manifest_.rows.size(); row += job.shard.count)
    shard_.push_back(row);
}

bool BatchRows::is_input(const std::filesystem::path& file) const { return inputs_.contains(place_on_disk(file)); }

// PairRun knows only its own row's inputs.
void BatchRows::protect_inputs() {
  if (!manifest_file_.empty()) inputs_.insert(place_on_disk(manifest_file_));
  for (const ManifestRow& row : manifest_.rows) {
    for (const std::filesystem::path& input : row.inputs()) {
      if (input.empty() || !inputs_.insert(place_on_disk(input)).second || !state_of(input)) continue;
      for (const std::filesystem::path& file : known_files_of_input(input)) inputs_.insert(place_on_disk(file));
    }
  }
  for (ManifestRow& row : manifest_.rows) {
    for (const RowOutput& output : outputs_) {
      const std::filesystem::path& file = row.pair.*output.path;
      if (row.fault.empty() && is_input(file)) row.fault = file.string() + ": " + overwrites_input();
    }
  }
}

std::vector<std::size_t> BatchRows::due() const {
  std::vector<std::size_t> rows = shard_;
  std::erase_if(rows, [&](std::size_t row) { return recall(manifest_.rows[row]).status == RowRecord::Status::Done; });
  return rows;
}

RowFolder BatchRows::folder_of(const ManifestRow& row) const {
  std::vector<std::string> files;
  files.reserve(outputs_.size());
  for (const RowOutput& output : outputs_) files.emplace_back(output.file);
  return {folder_ / row.name, row, files, [this](const std::filesystem::path& file) { return is_input(file); }};
}

RowRecord BatchRows::recall(const ManifestRow& row) const {
  if (!row.fault.empty()) return failed_row(row.fault);
  try {
    return folder_of(row).recall();
  } catch (const DataError& error) {
    return failed_row(error.what());
  }
}

BatchResults BatchRows::recorded_results() const {
  BatchResults results{manifest_.repeated, {}};
  for (const ManifestRow& row : manifest_.rows) {
    std::vector<RowRecord> records = row.fault.empty() ? folder_of(row).records() : std::vector{failed_row(row.fault)};
    records.emplace_back();
    for (const RowRecord& record : records) results.rows.push_back({row.name, row.repeated, record});
  }
  return results;
}

OwnFiles BatchRows::own_results() const {
  return {folder_, [this] { return unlisted_batch_results(folder_, [this] { return recorded_results(); }); }};
}

void BatchRows::require_room_for_results() const {
  for (const std::string& name : batch_result_names()) {
    if (is_input(folder_ / name)) throw DataError(folder_ / name, overwrites_input());
  }
  own_results().replaceable(batch_result_names());
}

}  // namespace voxflow
