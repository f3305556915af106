#pragma once

#include <string>
#include <vector>

namespace voxflow {

/// One row of a table, with its line end. Text that a spreadsheet would take for a formula gets an apostrophe in
/// front; numbers, negative ones too, stay as they are. `separator` is a comma, a tab or a space.
std::string csv_line(std::vector<std::string> cells, char separator = ',');

/// The same without apostrophes, for a format that spreadsheets do not open.
std::string unguarded_line(const std::vector<std::string>& cells, char separator = ',');

/// The text that csv_line() wrote as this cell.
std::string without_formula_guard(const std::string& cell);

}  // namespace voxflow
