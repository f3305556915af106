#include "study/batch_folder.h"

#include <algorithm>

#include "core/version.h"
#include "io/bytes.h"
#include "io/file_fault.h"
#include "io/file_stamp.h"
#include "io/write.h"
#include "solver/option_table.h"

namespace voxflow {
namespace {

constexpr const char* success_record = "done.json";
constexpr const char* error_record = "error.json";

// The device is left out, so that shards on unlike nodes accept each other's rows.
std::string row_signature(const ManifestRow& row, const std::vector<std::string>& outputs) {
  const PairJob& pair = row.pair;
  const Vec3 spacing = pair.fixed_reading.spacing.value_or(Vec3());
  std::string facts = fmt::format("{}\n{}\n{}\n{} {} {}\n", version(), pair.fixed_reading.series_uid,
                                  pair.moving_reading.series_uid, spacing[0], spacing[1], spacing[2]);
  if (!row.truth.fixed_points.empty() && row.truth.coordinates) facts += name_of(*row.truth.coordinates);
  if (pair.large.field_spacing) facts += fmt::format("field_spacing={}\n", *pair.large.field_spacing);
  for (const std::filesystem::path& input : row.inputs()) facts += input.empty() ? "none\n" : input_stamp(input);
  for (const auto& [name, value] : option_values(pair.options)) facts += fmt::format("{}={}\n", name, to_text(value));
  for (const std::string& output : outputs) facts += output + '\n';
  return fmt::format("{:016x}", std::hash<std::string>{}(facts));
}

}  // namespace

RowFolder::RowFolder(std::filesystem::path folder, const ManifestRow& row, std::vector<std::string> outputs)
    : folder_(std::move(folder)), outputs_(std::move(outputs)), signature_(row_signature(row, outputs_)) {}

std::optional<RowRecord> RowFolder::load(const char* name) const {
  const std::filesystem::path file = folder_ / name;
  if (file_stamp(file).empty()) return std::nullopt;
  return naming_file(file, [&] { return parse_row_record(Bytes::of_file(file).text()); });
}

void RowFolder::store(const char* name, const RowRecord& record) const {
  Outputs outputs({folder_ / name}, {});
  write_text(outputs, folder_ / name, to_json(record));
  outputs.commit();
}

RowRecord RowFolder::recall() const {
  const auto is_intact = [&](const auto& output) { return file_stamp(folder_ / output.first) == output.second; };
  for (const char* name : {success_record, error_record}) {
    const std::optional<RowRecord> record = load(name);
    if (record && record->signature == signature_ && std::ranges::all_of(record->outputs, is_intact)) return *record;
  }
  return {};
}

RowRecord RowFolder::record_success(RowRecord record) const {
  record.status = RowRecord::Status::Done;
  record.signature = signature_;
  for (const std::string& name : outputs_) record.outputs[name] = file_stamp(folder_ / name);
  // What an earlier run wrote, and this one did not, belongs to another field.
  const RowRecord earlier = load(success_record).value_or(RowRecord());
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    const bool is_stale = !record.outputs.contains(name) && earlier.outputs.contains(name) &&
                          earlier.outputs.at(name) == file_stamp(entry.path());
    if (is_stale || name == error_record) std::filesystem::remove(entry.path());
  }
  store(success_record, record);
  return record;
}

void RowFolder::record_error(RowRecord record) const {
  record.signature = signature_;
  store(error_record, record);
}

}  // namespace voxflow
