#include "study/batch_rows.h"

#include <set>

namespace voxflow {
namespace {

std::filesystem::path place_on_disk(const std::filesystem::path& path) {
  std::error_code unreachable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
}

}  // namespace

RowRecord erring_row(const std::string& message) { return {.status = RowRecord::Status::Error, .messages = {message}}; }

BatchRows::BatchRows(const BatchJob& job, const Warn& warn)
    : folder_(job.folder), manifest_(read_manifest(job.manifest, job.defaults, warn)) {
  outputs_.insert(outputs_.end(), job.further_outputs.begin(), job.further_outputs.end());
  for (ManifestRow& row : manifest_.rows) {
    row.pair.large = job.large;
    row.pair.device = job.device;
    row.pair.command = job.command;
    for (const RowOutput& output : outputs_) row.pair.*output.path = folder_ / row.name / output.file;
  }
  protect_inputs();
  for (std::size_t row = job.shard.number - 1; row < manifest_.rows.size(); row += job.shard.count)
    shard_.push_back(row);
}

// PairRun knows only its own row's inputs.
void BatchRows::protect_inputs() {
  std::set<std::filesystem::path> inputs;
  for (const ManifestRow& row : manifest_.rows) {
    for (const std::filesystem::path& input : row.inputs()) {
      if (!input.empty()) inputs.insert(place_on_disk(input));
    }
  }
  for (ManifestRow& row : manifest_.rows) {
    for (const RowOutput& output : outputs_) {
      const std::filesystem::path& file = row.pair.*output.path;
      if (row.fault.empty() && inputs.contains(place_on_disk(file)))
        row.fault = file.string() + ": would overwrite an input of this batch; choose another folder with -o";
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
  return {folder_ / row.name, row, files};
}

RowRecord BatchRows::recall(const ManifestRow& row) const {
  if (!row.fault.empty()) return erring_row(row.fault);
  try {
    return folder_of(row).recall();
  } catch (const DataError& error) {
    return erring_row(error.what());
  }
}

}  // namespace voxflow
