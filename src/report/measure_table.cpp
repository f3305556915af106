#include "report/measure_table.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text/csv.h"
#include "core/text/text.h"
#include "core/version.h"

namespace voxflow {
namespace {

std::string measure_cell(const Value& value, TableFormat format, std::string_view csv_number) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* count = std::get_if<std::int64_t>(&value)) return std::to_string(*count);
  const double figure = std::get<double>(value);
  if (std::isnan(figure)) return format == TableFormat::Csv ? "" : "-";
  if (format == TableFormat::Csv) return fmt::format(fmt::runtime(csv_number), figure);
  // The volumes of cells and the strains of bone lie far below four decimals.
  return figure != 0 && std::abs(figure) < 1e-3 ? fmt::format("{:.2e}", figure) : fmt::format("{:.4f}", figure);
}

std::string aligned_lines(const std::vector<std::vector<std::string>>& lines) {
  std::vector<std::size_t> widths(lines[0].size());
  for (const auto& line : lines) {
    for (std::size_t column = 0; column < line.size(); ++column)
      widths[column] = std::max(widths[column], line[column].size());
  }
  std::string text;
  for (const auto& line : lines) {
    text += fmt::format("{:<{}}", line[0], widths[0]);
    for (std::size_t column = 1; column < line.size(); ++column)
      text += fmt::format("  {:>{}}", line[column], widths[column]);
    text += '\n';
  }
  return text;
}

std::string label_rows_as_json(const MeasureTable& table) {
  auto labels = nlohmann::ordered_json::array();
  for (const std::vector<Value>& row : table.rows) {
    auto& label = labels.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column)
      std::visit([&](const auto& value) { label[table.columns[column]] = value; }, row[column]);
  }
  return nlohmann::ordered_json{{"format_version", 1}, {"version", version()}, {"labels", labels}}.dump(2) + "\n";
}

}  // namespace

std::optional<TableFormat> parse_table_format(std::string_view name) {
  if (name == "table") return TableFormat::Table;
  if (name == "csv") return TableFormat::Csv;
  if (name == "json") return TableFormat::Json;
  return std::nullopt;
}

TableFormat table_format_for(const std::filesystem::path& file, std::optional<TableFormat> chosen) {
  if (!chosen && file.has_extension()) chosen = parse_table_format(lowered(file.extension()).substr(1));
  return chosen.value_or(TableFormat::Table);
}

std::string format_table(const MeasureTable& table, TableFormat format) {
  if (format == TableFormat::Json) return label_rows_as_json(table);
  std::vector<std::vector<std::string>> lines{table.columns};
  for (const std::vector<Value>& row : table.rows) {
    std::vector<std::string>& line = lines.emplace_back();
    for (const Value& value : row) line.push_back(measure_cell(value, format, table.csv_number));
  }
  if (format == TableFormat::Table) return aligned_lines(lines);
  std::string text;
  for (const auto& line : lines) text += csv_line(line);
  return text;
}

}  // namespace voxflow
