#include "series/unlisted_series.h"

#include <algorithm>
#include <regex>

#include "io/files/file_stamp.h"
#include "io/image/read.h"
#include "io/text/table.h"

namespace voxflow {
namespace {

using FileTime = std::chrono::nanoseconds;

struct SeriesOutput {
  std::string name;
  FileState state;
};

/// By name without the frame's number, such as "field_.nii", and each kind with its oldest file first.
using OutputKinds = std::map<std::string, std::vector<SeriesOutput>>;

OutputKinds kinds_among(const std::filesystem::path& folder, const FileNames& names) {
  const std::regex frame_number(R"(\d{4,})");
  OutputKinds kinds;
  for (const std::string& name : names) {
    if (const std::optional<FileState> state = state_of(folder / name))
      kinds[std::regex_replace(name, frame_number, "")].push_back({name, *state});
  }
  for (auto& [kind, files] : kinds)
    std::ranges::sort(files, {}, [](const SeriesOutput& file) { return file.state.written; });
  return kinds;
}

/// More than it takes to write and compress the largest file.
FileTime time_to_write(const OutputKinds& kinds) {
  std::size_t bytes = 0;
  for (const auto& [kind, files] : kinds) bytes = std::max(bytes, files.back().state.size);
  return std::chrono::seconds(5 + (bytes >> 20));
}

/// Whether the table tells of such files. A series writes them for all its frames or for none.
bool fits_frame_table(const std::string& kind, std::size_t files, const std::vector<TableRow>& table) {
  if (kind.starts_with("labels") && !table[0].cells.back().starts_with("label_")) return false;
  return kind.find('_') == std::string::npos || files >= table.size() - 1;
}

bool holds_fields(const std::string& kind) { return kind.starts_with("field") || kind.starts_with("inverse"); }

bool is_zero_field(const std::filesystem::path& file) {
  try {
    const Field field = read_field(file, [](const std::string&) {});
    return count_equal(field.pixels(), field.values(), 0) == field.values();
  } catch (const std::runtime_error&) {
    return false;
  }
}

/// Empty if it is no table of frames.
std::vector<TableRow> frame_table_rows(const std::filesystem::path& file) {
  try {
    const std::string text = read_text_lines(file);
    if (text.starts_with("frame,time_s,source,verdict,similarity_before,")) return split_rows(text, ',').rows;
    return {};
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace

// A run starts with the reference's field, which is zero. It ends with a file of each kind and then the table, and
// renames them all.
FileNames unlisted_series_outputs(const std::filesystem::path& table, const FileNames& candidates) {
  const std::vector<TableRow> rows = frame_table_rows(table);
  if (rows.empty()) return {};
  const FileTime end = state_of(table).value_or(FileState()).written;
  OutputKinds kinds = kinds_among(table.parent_path(), candidates);
  const FileTime slack = time_to_write(kinds);
  std::erase_if(kinds, [&](const auto& entry) {
    const auto& [kind, files] = entry;
    return !fits_frame_table(kind, files.size(), rows) || files.back().state.written < end - slack ||
           (holds_fields(kind) && !is_zero_field(table.parent_path() / files[0].name));
  });
  const auto fields = std::ranges::find_if(kinds, [](const auto& entry) { return holds_fields(entry.first); });
  const FileTime start = fields == kinds.end() ? end - slack : fields->second[0].state.written;
  FileNames names;
  for (const auto& [kind, files] : kinds) {
    // The reference's points and labels come just before its field.
    const bool leads = kind.starts_with("points_") || kind.starts_with("labels_");
    for (const auto& [name, state] : files) {
      if (state.written >= (leads ? start - slack : start) && state.written <= end && state.status_changed >= end)
        names.push_back(name);
    }
  }
  if (!names.empty()) names.push_back(table.filename());
  return names;
}

}  // namespace voxflow
