#pragma once

#include <filesystem>
#include <optional>

#include "core/value.h"

namespace voxflow {

enum class TableFormat { Table, Csv, Json };

std::optional<TableFormat> parse_table_format(std::string_view name);

/// The `chosen` one, or else CSV or JSON if the name ends so.
TableFormat table_format_for(const std::filesystem::path& file, std::optional<TableFormat> chosen);

/// A cell is an integer, a double or a string. NaN is a figure that does not exist: "-", an empty cell, or null.
struct MeasureTable {
  std::vector<std::string> columns;
  std::vector<std::vector<Value>> rows{};
  std::string_view csv_number = "{:.8g}";  ///< The format of a double in CSV.
};

/// In JSON each row is an object in the list "labels".
std::string format_table(const MeasureTable& table, TableFormat format);

}  // namespace voxflow
