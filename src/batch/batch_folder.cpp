#include "batch/batch_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "batch/batch_job.h"
#include "batch/unlisted_outputs.h"
#include "core/version.h"
#include "io/files/claimed_folder.h"
#include "io/files/file_fault.h"
#include "io/files/file_stamp.h"
#include "io/image/write.h"
#include "solver/options/option_table.h"
#include "solver/options/presets.h"

namespace voxflow {
namespace {

constexpr const char* success_record = "done.json";
constexpr const char* error_record = "error.json";
constexpr const char* aside_folder = "earlier";
/// The first release lacked them. They count only where they differ from the preset, so that its rows stay done.
constexpr std::array later_options{"undo_upsampling",     "match_sharpness", "one_sided",     "features",
                                   "features_per_octave", "dilation",        "patch",         "feature_eps",
                                   "feature_sigma",       "huber_features",  "fine_features", "tgv",
                                   "share_range",         "measure_noise",   "rescale"};

/// `motion` had other counts of levels, warps and iterations in the first release, for fields that are as good. Those
/// rows stay done too.
Options options_in_first_release(const Settings& settings) {
  Options first = preset(settings.options().preset);
  if (first.preset == "motion") {
    first.coarsest = 7.53;
    first.warps = {{6, 3}};
    first.iterations = {{8}};
  }
  return settings.laid_over(first);
}

// The device is left out, so that shards on unlike nodes accept each other's rows.
std::string row_facts(const ManifestRow& row, const Options& options) {
  const PairJob& pair = row.pair;
  const Vec3 spacing = pair.fixed_reading.spacing.value_or(Vec3());
  std::string facts = fmt::format("{}\n{}\n{}\n{} {} {}\n", version(), pair.fixed_reading.series_uid,
                                  pair.moving_reading.series_uid, spacing[0], spacing[1], spacing[2]);
  if (!row.truth.fixed_points.empty() && row.truth.coordinates) facts += name_of(*row.truth.coordinates);
  if (const std::optional<ChannelChoice>& channel = pair.fixed_reading.channel)
    facts += fmt::format("channel={} {}\n", static_cast<int>(channel->kind), channel->index);
  if (pair.large.field_spacing) facts += fmt::format("field_spacing={}\n", *pair.large.field_spacing);
  for (const std::filesystem::path& input : row.inputs()) facts += input.empty() ? "none\n" : input_stamp(input);
  // A file counts differently in another role.
  for (const auto& [name, file] : pair.guidance.given()) facts += fmt::format("guided by {}\n", name);
  if (!pair.guidance.fixed_points.empty() && pair.guidance.coordinates)
    facts += fmt::format("coordinates={}\n", name_of(*pair.guidance.coordinates));
  const NamedValues of_preset = option_values(preset(options.preset));
  for (const auto& option : option_values(options)) {
    if (std::ranges::count(later_options, option.first) > 0 && std::ranges::count(of_preset, option) > 0) continue;
    facts += fmt::format("{}={}\n", option.first, to_text(option.second));
  }
  // Under `auto`, a value counts differently if it was given.
  for (const std::string& name : options.given) facts += name + "\n";
  return facts;
}

/// Every file that a row may write, in the order in which a signature counts them.
FileNames all_row_files() {
  FileNames files;
  for (const RowOutput& output : usual_row_outputs) files.emplace_back(output.file);
  for (const RowOutput& output : optional_row_outputs) files.emplace_back(output.file);
  return files;
}

}  // namespace

RowFolder::RowFolder(std::filesystem::path folder, const ManifestRow& row, FileNames outputs, IsInput is_input)
    : folder_(std::move(folder)),
      outputs_(std::move(outputs)),
      is_input_(std::move(is_input)),
      facts_(row_facts(row, row.pair.settings.options())),
      first_release_facts_(row_facts(row, options_in_first_release(row.pair.settings))) {}

OwnFiles RowFolder::own_files() const {
  return {folder_, [this] { return recorded_row_outputs(folder_, load(success_record).value_or(RowRecord())); }};
}

// To refuse them would stop every row of a copied folder, and to replace them could lose an edit.
FileNames RowFolder::unproven_outputs() const {
  if (own_files().has_list()) return {};
  FileNames names;
  if (const std::optional<RowRecord> record = load(success_record)) {
    names = copied_row_outputs(folder_, *record);
  } else if (const std::optional<FileState> report = state_of(folder_ / row_report.file);
             report && ClaimedFolder::was_claimed_before(folder_, report->written) && !load(error_record)) {
    names = reported_row_outputs(folder_ / row_report.file);
  }
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(outputs_, name) == 0 || !state_of(folder_ / name) ||
           state_of(folder_ / aside_folder / name);
  });
  return names;
}

FileNames RowFolder::set_aside_unproven_outputs() const {
  FileNames names = unproven_outputs();
  for (const std::string& name : names) {
    naming_file(folder_ / name, [&] {
      std::filesystem::create_directory(folder_ / aside_folder);
      std::filesystem::rename(folder_ / name, folder_ / aside_folder / name);
    });
  }
  return names;
}

// One that equals its successor need not be kept.
void RowFolder::settle_aside(const FileNames& names, const Warn& warn) const {
  FileNames kept;
  for (const std::string& name : names) {
    const std::filesystem::path aside = folder_ / aside_folder / name;
    naming_file(aside, [&] {
      if (state_of(folder_ / name) && content_stamp(aside) == content_stamp(folder_ / name)) {
        std::filesystem::remove(aside);
      } else {
        kept.push_back(name);
      }
    });
  }
  if (kept.empty()) return;
  warn(fmt::format("moved the earlier {} to {}, as nothing shows whether they were edited", fmt::join(kept, ", "),
                   (folder_ / aside_folder).string()));
}

std::string RowFolder::signature_with(const RowRecord& record) const {
  const bool is_done = record.status == RowRecord::Status::Done;
  std::string files;
  for (const std::string& file : is_done ? all_row_files() : outputs_) {
    if (!is_done || record.outputs.contains(file)) files += file + '\n';
  }
  const auto signature = [&](const std::string& facts) {
    return fmt::format("{:016x}", std::hash<std::string>{}(facts + files));
  };
  return record.signature == signature(first_release_facts_) ? record.signature : signature(facts_);
}

bool RowFolder::is_intact(const RowRecord& record, const std::string& output) const {
  return record.signature == signature_with(record) && record.outputs.contains(output) &&
         record.outputs.at(output) == file_stamp(folder_ / output);
}

std::optional<RowRecord> RowFolder::load(const char* name) const {
  const std::filesystem::path file = folder_ / name;
  if (!state_of(file)) return std::nullopt;
  // Unlike an input, a record may be replaced or removed by another shard at any time.
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return naming_file(file, [&] { return parse_row_record(text.view()); });
}

void RowFolder::store(const char* name, const RowRecord& record) const {
  Outputs outputs({folder_ / name}, {});
  write_text(outputs, folder_ / name, to_json(record));
  outputs.commit();
}

RowRecord RowFolder::recall() const {
  if (const std::optional<RowRecord> done = load(success_record);
      done && std::ranges::all_of(outputs_, [&](const std::string& output) { return is_intact(*done, output); })) {
    RowRecord record = *done;
    std::erase_if(record.outputs, [&](const auto& output) { return !is_intact(*done, output.first); });
    return record;
  }
  const std::optional<RowRecord> error = load(error_record);
  return error && error->signature == signature_with(*error) ? *error : RowRecord();
}

std::vector<RowRecord> RowFolder::records() const {
  std::vector<RowRecord> found;
  for (const char* name : {success_record, error_record}) {
    if (const std::optional<RowRecord> record = load(name)) found.push_back(*record);
  }
  return found;
}

void RowFolder::require_room() const {
  const OwnFiles own = own_files();
  // Where a batch has written before, what is no record is a damaged one.
  if (state_of(folder_ / success_record) && !load(success_record) && !own.has_list())
    throw_not_replaceable(folder_ / success_record, false);
  FileNames replaced = outputs_;
  for (const std::string& name : unproven_outputs()) std::erase(replaced, name);
  own.replaceable(replaced);
  for (const std::string& output : outputs_) refuse_nifti_twin(folder_ / output);
}

// They belong to another field.
void RowFolder::remove_stale_outputs(const RowRecord& earlier, const RowRecord& record, const Warn& warn) const {
  FileNames others = all_row_files();
  std::erase_if(others, [&](const std::string& name) { return record.outputs.contains(name); });
  const FileNames own = own_files().unchanged(others);
  for (const std::string& name : others) {
    const std::filesystem::path file = folder_ / name;
    const bool is_own = std::ranges::count(own, name) > 0;
    if (is_own && !is_input_(file)) {
      naming_file(file, [&] { return std::filesystem::remove(file); });
      warn(fmt::format("removed {}, which belonged to the earlier field", file.string()));
    } else if (is_own || (earlier.outputs.contains(name) && state_of(file))) {
      warn(fmt::format("{} belongs to the earlier field; it stays, as it {}", file.string(),
                       is_own ? "is an input of this batch" : "may have been edited"));
    }
  }
}

RowRecord RowFolder::publish(const std::function<RowRecord()>& write, const Warn& warn) const {
  const RowRecord earlier = load(success_record).value_or(RowRecord());
  RowRecord record;
  const FileNames aside = set_aside_unproven_outputs();
  FileNames replaced;
  try {
    replaced = own_files().replace(outputs_, [&] { record = write(); });
  } catch (...) {
    settle_aside(aside, warn);
    throw;
  }
  settle_aside(aside, warn);
  if (!replaced.empty())
    warn(fmt::format("replaced the earlier {} in {}", fmt::join(replaced, ", "), folder_.string()));
  record.status = RowRecord::Status::Done;
  for (const std::string& name : all_row_files()) {
    if (std::ranges::count(outputs_, name) > 0 || is_intact(earlier, name))
      record.outputs[name] = file_stamp(folder_ / name);
  }
  record.signature = signature_with(record);
  remove_stale_outputs(earlier, record, warn);
  if (load(error_record)) std::filesystem::remove(folder_ / error_record);
  store(success_record, record);
  return record;
}

void RowFolder::record_error(RowRecord record) const {
  if (state_of(folder_ / error_record) && !load(error_record)) return;
  record.signature = signature_with(record);
  store(error_record, record);
}

}  // namespace voxflow
