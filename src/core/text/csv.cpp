#include "core/text/csv.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "core/text/text.h"

namespace voxflow {
namespace {

/// Looks past apostrophes, so that text which has its own comes back with them.
bool needs_guard(std::string cell) {
  cell.erase(0, cell.find_first_not_of('\''));
  const std::size_t first = cell.find_first_not_of(" \t\r\n");
  if (first == std::string::npos || std::string_view("=+-@").find(cell[first]) == std::string_view::npos) return false;
  std::ranges::replace(cell, ',', '.');
  return !std::isfinite(parse_number<double>(cell).value_or(NAN));
}

bool needs_quotes(const std::string& cell, char separator) {
  // Any of these separates cells in some locale.
  if (cell.find_first_of(",;\t\"\r\n") != std::string::npos) return true;
  if (separator == ' ') return cell.empty() || cell.find(' ') != std::string::npos;
  return cell.starts_with(' ') || cell.ends_with(' ');
}

}  // namespace

std::string csv_line(std::vector<std::string> cells, char separator) {
  for (std::string& cell : cells) {
    if (needs_guard(cell)) cell.insert(cell.begin(), '\'');
  }
  return unguarded_line(cells, separator);
}

std::string unguarded_line(const std::vector<std::string>& cells, char separator) {
  std::ostringstream line;
  for (const std::string& cell : cells) {
    const bool is_first = &cell == cells.data();
    if (!is_first) line << separator;
    if (needs_quotes(cell, separator) || (is_first && cell.starts_with('#'))) {
      line << std::quoted(cell, '"', '"');
    } else {
      line << cell;
    }
  }
  return line.str() + '\n';
}

std::string without_formula_guard(const std::string& cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace voxflow
