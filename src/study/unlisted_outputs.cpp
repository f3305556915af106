#include "study/unlisted_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>

#include "io/file_stamp.h"
#include "io/table.h"
#include "report/html_text.h"
#include "study/batch_job.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// Empty if it is missing or no text.
std::string text_or_nothing(const fs::path& file) {
  try {
    return read_text_lines(file);
  } catch (const std::runtime_error&) {
    return "";
  }
}

/// What stands between each `opening` and the next `closing`.
Cells enclosed(std::string_view text, std::string_view opening, std::string_view closing) {
  Cells pieces;
  for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening, at)) {
    at += opening.size();
    pieces.emplace_back(text.substr(at, text.find(closing, at) - at));
  }
  return pieces;
}

/// Without the apostrophe that keeps a cell from being a formula.
std::string as_on_page(std::string_view cell) { return html_text(cell.substr(cell.starts_with('\'') ? 1 : 0)); }

constexpr std::size_t first_measure_column = 3;
constexpr std::size_t message_column = 12;

bool page_row_shows(const std::string& html, const TableRow& row) {
  Cells numbers = enclosed(html, R"(<td class="number">)", "<");
  std::erase(numbers, "");
  auto shown = numbers.begin();
  for (std::size_t column = first_measure_column; column < message_column; ++column) {
    if (row[column].empty()) continue;
    constexpr double rounding = 0.0051;
    if (shown == numbers.end() ||
        !(std::abs(cell_number(row[column]).value_or(NAN) - cell_number(*shown++).value_or(NAN)) < rounding))
      return false;
  }
  const std::string text = html + fmt::to_string(fmt::join(enclosed(html, "<div>", "</div>"), " "));
  const auto is_shown = [&](const std::string& cell) { return text.find(as_on_page(cell)) != std::string::npos; };
  return is_shown(row[2].empty() ? row[1] : row[2]) &&
         std::ranges::all_of(row.cells | std::views::drop(message_column), is_shown);
}

bool page_shows(const std::string& page, const Table& table) {
  for (std::string_view column : table.header | std::views::drop(message_column + 1)) {
    if (column.starts_with("manifest_")) column.remove_prefix(column.find('_') + 1);
    if (page.find(as_on_page(column) + "</th>") == std::string::npos) return false;
  }
  std::multimap<std::string, std::string> rows_by_name;
  for (const std::string& html : enclosed(page, "\n<tr><th>", "</tr>"))
    rows_by_name.emplace(html.substr(0, html.find('<')), html);
  return std::ranges::all_of(table.rows, [&](const TableRow& row) {
    const auto [first, last] = rows_by_name.equal_range(as_on_page(row[0]));
    return std::any_of(first, last, [&](const auto& named) { return page_row_shows(named.second, row); });
  });
}

bool is_table_of_page(const std::string& text, const std::string& page) {
  const bool has_comment = text.find("\n# ") != std::string::npos;
  if (has_comment || !text.starts_with("name,status,verdict,similarity_before,")) return false;
  const auto is_header = [](const Cells& cells) {
    return cells.size() > message_column && cells[message_column] == "message";
  };
  try {
    return page_shows(page, parse_table(text, {is_header, {}, ""}));
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

FileNames unlisted_batch_results(const fs::path& folder) {
  const std::string page = text_or_nothing(folder / batch_index_name);
  if (page.find("<title>voxflow batch</title>") == std::string::npos || !page.ends_with("</table>\n</html>\n"))
    return {};
  FileNames names{std::string(batch_index_name)};
  if (is_table_of_page(text_or_nothing(folder / batch_table_name), page)) names.emplace_back(batch_table_name);
  return names;
}

FileNames recorded_row_outputs(const fs::path& folder, const RowRecord& record) {
  const auto size_in = [](const std::string& stamp) { return stamp.substr(0, stamp.find(' ')); };
  FileNames untouched;
  FileNames of_like_size;
  for (const auto& [name, stamp] : record.outputs) {
    const std::string now = file_stamp(folder / name);
    if (now == stamp) untouched.push_back(name);
    if (size_in(now) == size_in(stamp)) of_like_size.push_back(name);
  }
  // A copy of the folder changes the times of all files, and an edit only that of one.
  const bool is_copy = untouched.empty() && std::ranges::count(of_like_size, row_report.file) > 0;
  return is_copy ? of_like_size : untouched;
}

FileNames reported_row_outputs(const fs::path& report) {
  try {
    std::ifstream stream(report, std::ios::binary);
    const auto files = nlohmann::json::parse(stream).at("files");
    FileNames names{report.filename()};
    for (const RowOutput& output : optional_row_outputs) {
      if (files.contains(output.name)) names.emplace_back(output.file);
    }
    names.push_back(fs::path(files.at("field").get<std::string>()).filename());
    return names;
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

FileNames unlisted_series_outputs(const fs::path& table, const FileNames& candidates) {
  const std::optional<FileState> last = state_of(table);
  if (!last || !text_or_nothing(table).starts_with("frame,time_s,source,verdict,similarity_before,")) return {};
  // The table is written after the others, and then all are renamed.
  FileNames names = candidates;
  std::erase_if(names, [&](const std::string& name) {
    const std::optional<FileState> state = state_of(table.parent_path() / name);
    return !state || state->written > last->written || state->status_changed < last->written;
  });
  if (!names.empty()) names.push_back(table.filename());
  return names;
}

}  // namespace voxflow
