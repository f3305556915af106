#pragma once

#include <string>
#include <vector>

namespace voxflow {

/// One row of a table, with its line end. Text that a spreadsheet would take for a formula gets an apostrophe in
/// front; numbers, negative ones too, stay as they are. `separator` is a comma, a tab or a space.
std::string csv_line(const std::vector<std::string>& cells, char separator = ',');

}  // namespace voxflow
