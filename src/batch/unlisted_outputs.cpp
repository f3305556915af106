#include "batch/unlisted_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "batch/batch_job.h"
#include "io/files/file_stamp.h"
#include "io/text/table.h"
#include "report/html_text.h"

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

bool page_shows(const std::string& page, const std::vector<TableRow>& table) {
  const Cells& header = table[0].cells;
  for (std::string_view column : header | std::views::drop(message_column + 1)) {
    if (column.starts_with("manifest_")) column.remove_prefix(column.find('_') + 1);
    if (page.find(as_on_page(column) + "</th>") == std::string::npos) return false;
  }
  std::multimap<std::string, std::string> rows_by_name;
  for (const std::string& html : enclosed(page, "\n<tr><th>", "</tr>"))
    rows_by_name.emplace(html.substr(0, html.find('<')), html);
  const auto shows_under = [&](const std::string& name, const TableRow& row) {
    const auto [first, last] = rows_by_name.equal_range(name);
    return std::any_of(first, last, [&](const auto& named) { return page_row_shows(named.second, row); });
  };
  // An apostrophe may also be the name's own.
  return std::ranges::all_of(table | std::views::drop(1), [&](const TableRow& row) {
    return shows_under(as_on_page(row.texts[0]), row) || shows_under(html_text(row.texts[0]), row);
  });
}

/// Empty if it is no table of results.
std::vector<TableRow> result_rows(const std::string& text) {
  if (!text.starts_with("name,status,verdict,similarity_before,")) return {};
  SplitRows split = split_rows(text, ',');
  const bool is_whole = !split.open_quote && split.rows[0][message_column] == "message";
  return is_whole ? std::move(split.rows) : std::vector<TableRow>();
}

bool records_show(const BatchResults& recorded, const std::vector<TableRow>& table) {
  std::set<Cells> known;
  for (const TableRow& row : result_rows(format_table(results_table(recorded), TableFormat::Csv)))
    known.insert(row.cells);
  return std::ranges::all_of(table, [&](const TableRow& row) { return known.contains(row.cells); });
}

}  // namespace

FileNames unlisted_batch_results(const fs::path& folder, const std::function<BatchResults()>& recorded) {
  FileNames names;
  const std::string page = text_or_nothing(folder / batch_index_name);
  const bool is_own_page =
      page.find("<title>voxflow batch</title>") != std::string::npos && page.ends_with("</table>\n</html>\n");
  if (is_own_page) names.emplace_back(batch_index_name);
  const std::vector<TableRow> table = result_rows(text_or_nothing(folder / batch_table_name));
  if (!table.empty() && ((is_own_page && page_shows(page, table)) || records_show(recorded(), table)))
    names.emplace_back(batch_table_name);
  return names;
}

FileNames recorded_row_outputs(const fs::path& folder, const RowRecord& record) {
  FileNames names;
  for (const auto& [name, stamp] : record.outputs) {
    if (file_stamp(folder / name) == stamp) names.push_back(name);
  }
  return names;
}

FileNames copied_row_outputs(const fs::path& folder, const RowRecord& record) {
  if (!recorded_row_outputs(folder, record).empty()) return {};
  const auto size_in = [](const std::string& stamp) { return stamp.substr(0, stamp.find(' ')); };
  FileNames names;
  for (const auto& [name, stamp] : record.outputs) {
    if (size_in(file_stamp(folder / name)) == size_in(stamp)) names.push_back(name);
  }
  return names;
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

}  // namespace voxflow
