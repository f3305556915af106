#include "batch/manifest.h"

#include <algorithm>
#include <map>

#include "core/text/text.h"
#include "io/files/file_fault.h"
#include "io/transform/chain_entry.h"
#include "solver/options/option_table.h"

namespace voxflow {
namespace {

constexpr std::array<std::string_view, 19> manifest_input_keys{"name",
                                                               "fixed",
                                                               "moving",
                                                               "fixed_mask",
                                                               "moving_mask",
                                                               "init",
                                                               "fixed_labels",
                                                               "moving_labels",
                                                               "fixed_points",
                                                               "moving_points",
                                                               "coordinates",
                                                               "fixed_uid",
                                                               "moving_uid",
                                                               "guide_fixed_labels",
                                                               "guide_moving_labels",
                                                               "guide_fixed_points",
                                                               "guide_moving_points",
                                                               "rigid_mask",
                                                               "incompressible_mask"};

bool is_option_key(const std::string& key) {
  return key == "preset" || std::ranges::count(option_table(), key, &OptionSpec::name) > 0;
}

bool is_manifest_header(const Cells& cells) {
  return std::ranges::all_of(std::array{"name", "fixed", "moving"},
                             [&](const char* key) { return std::ranges::count(cells, key, column_key) > 0; });
}

void check_row_name(const std::string& name) {
  constexpr std::size_t most_bytes = 200;
  const auto is_unfit = [](unsigned char letter) { return letter < ' ' || letter == '/' || letter == '\\'; };
  if (name.starts_with('.') || name.size() > most_bytes || std::ranges::any_of(name, is_unfit) ||
      lowered(name) == batch_table_name || lowered(name) == batch_index_name) {
    throw FileFault(
        "the name {} cannot be a folder's; it must have at most {} bytes and no slash, tab, line break or "
        "other control character, not start with a dot, and not be {} or {}",
        shown_cell(name), most_bytes, batch_table_name, batch_index_name);
  }
}

void set_option_from_cell(Settings& settings, const OptionSpec& spec, std::string cell, char separator) {
  if (std::holds_alternative<double>(spec.value({})) && cell_number(cell)) {
    if (may_be_grouped(cell) && (separator == ';' || cell.find(',') != std::string::npos)) {
      throw FileFault("{} is {}, whose mark may separate decimals or thousands; remove it, or add a fourth decimal",
                      spec.name, shown_cell(cell));
    }
    std::ranges::replace(cell, ',', '.');
  }
  settings.set(spec.name, cell);
}

/// Reads rows by the names of their columns.
class ManifestReader {
 public:
  ManifestReader(const std::filesystem::path& file, const Table& table, const RowDefaults& defaults)
      : file_(file), table_(table), defaults_(defaults) {
    for (std::size_t column = 0; column < table.header.size(); ++column) {
      const std::string key = column_key(table.header[column]);
      if (!columns_.emplace(key, column).second && !key.empty())
        throw DataError(file, fmt::format("has two columns named {}; remove one", shown_cell(key)));
      if (!key.empty() && std::ranges::count(manifest_input_keys, key) == 0) repeated_.push_back(key);
    }
  }

  const Cells& repeated() const { return repeated_; }

  /// Sorting a sheet can put a row there, where it would pass for a title.
  void refuse_rows_above_header() const {
    for (const TableRow& title : table_.titles) {
      for (const char* key : {"fixed", "moving"}) {
        std::error_code no_file;
        if (cell(title, key).empty() || !exists(file_.parent_path() / cell(title, key), no_file)) continue;
        throw DataError(file_, fmt::format("line {} names a volume, but stands above the header; move it below, or "
                                           "start it with # and a space",
                                           title.line));
      }
    }
  }

  ManifestRow read(const TableRow& cells) {
    ManifestRow row{cell(cells, "name")};
    for (const std::string& key : repeated_) row.repeated.push_back(cell(cells, key));
    try {
      read_files(cells, row);
      check(cells);
      row.pair.settings = settings_in(cells);
      const std::string coordinates = cell(cells, "coordinates");
      row.truth.coordinates = coordinates.empty() ? defaults_.coordinates : parse_coordinates(coordinates);
      if (!coordinates.empty() && !row.truth.coordinates)
        throw FileFault("coordinates is {}, but must be lps, ras, voxel or voxel1", shown_cell(coordinates));
      row.pair.guidance.coordinates = row.truth.coordinates;
    } catch (const std::runtime_error& error) {
      const std::string place = fmt::format("line {}", cells.line);
      const std::string cause = error.what();
      row.fault = file_.string() + ": " + (cause.starts_with(place) ? cause : place + ": " + cause);
    }
    return row;
  }

 private:
  std::string cell(const TableRow& cells, const std::string& key) const {
    return columns_.contains(key) ? cells[columns_.at(key)] : "";
  }

  void check(const TableRow& cells) {
    table_.check_width(cells);
    for (const char* key : {"name", "fixed", "moving"}) {
      if (cell(cells, key).empty()) throw FileFault("{} is empty", key);
    }
    const std::string name = cell(cells, "name");
    check_row_name(name);
    // Some file systems ignore case.
    if (const auto [first, is_new] = lines_by_name_.emplace(lowered(name), cells.line); !is_new)
      throw FileFault("the name {} is taken by line {}; choose another", shown_cell(name), first->second);
    for (const std::string kind : {"labels", "points"}) {
      for (const std::string use : {"", "guide_"}) {
        const std::string fixed = fmt::format("{}fixed_{}", use, kind);
        const std::string moving = fmt::format("{}moving_{}", use, kind);
        // An atlas's labels may be there just to be warped.
        if (fixed == "fixed_labels" && cell(cells, fixed).empty()) continue;
        if (cell(cells, fixed).empty() != cell(cells, moving).empty())
          throw FileFault("{} and {} go together; give both or neither", fixed, moving);
      }
    }
  }

  void read_files(const TableRow& cells, ManifestRow& row) const {
    const auto file_in = [&](const char* key) {
      return cell(cells, key).empty() ? std::filesystem::path() : file_.parent_path() / cell(cells, key);
    };
    const std::string start = cell(cells, "init");
    row.pair = {.fixed = file_in("fixed"),
                .moving = file_in("moving"),
                .fixed_reading = {cell(cells, "fixed_uid"), defaults_.spacing},
                .moving_reading = {cell(cells, "moving_uid"), defaults_.spacing},
                .fixed_mask = file_in("fixed_mask"),
                .moving_mask = file_in("moving_mask"),
                .start = start.empty() ? std::filesystem::path() : ChainEntry(start).within(file_.parent_path())};
    row.pair.fixed_reading.channel = row.pair.moving_reading.channel = defaults_.channel;
    // The columns without `guide_` only score the result.
    row.pair.guidance = {file_in("guide_fixed_points"), file_in("guide_moving_points"),
                         file_in("guide_fixed_labels"), file_in("guide_moving_labels"),
                         file_in("rigid_mask"),         file_in("incompressible_mask")};
    row.truth = {file_in("fixed_labels"), file_in("moving_labels"), file_in("fixed_points"), file_in("moving_points")};
  }

  Settings settings_in(const TableRow& cells) const {
    Settings settings;
    if (!cell(cells, "preset").empty()) settings.set("preset", lowered(cell(cells, "preset")));
    for (const OptionSpec& spec : option_table()) {
      if (const std::string text = cell(cells, spec.name); !text.empty())
        set_option_from_cell(settings, spec, text, table_.separator);
    }
    if (!cell(cells, "init").empty()) settings.use_init(Spelling::Keywords);
    settings.fall_back_on(defaults_.settings);
    return settings;
  }

  const std::filesystem::path& file_;
  const Table& table_;
  const RowDefaults& defaults_;
  std::map<std::string, std::size_t> columns_;
  Cells repeated_;
  std::map<std::string, int> lines_by_name_;
};

}  // namespace

std::vector<std::filesystem::path> ManifestRow::inputs() const {
  std::vector files{pair.fixed,         pair.moving,         pair.fixed_mask,    pair.moving_mask,   pair.start,
                    truth.fixed_labels, truth.moving_labels, truth.fixed_points, truth.moving_points};
  for (const auto& [role, file] : pair.guidance.given()) files.push_back(file);
  return files;
}

Manifest read_manifest(const std::filesystem::path& file, const RowDefaults& defaults, const Warn& warn) {
  const Table table = naming_file(file, [&] {
    return parse_table(read_text_lines(file), {is_manifest_header, {}, "a header with name, fixed and moving"});
  });
  ManifestReader reader(file, table, defaults);
  reader.refuse_rows_above_header();
  if (table.rows.empty()) throw DataError(file, "has no rows under its header");
  Manifest manifest{reader.repeated(), {}};
  for (const std::string& key : manifest.repeated) {
    if (!is_option_key(key))
      warn(fmt::format("{}: the column {} is no input or option; it is only copied to the results", file.string(),
                       shown_cell(key)));
  }
  for (const TableRow& cells : table.rows) manifest.rows.push_back(reader.read(cells));
  return manifest;
}

}  // namespace voxflow
