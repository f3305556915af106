#include "core/csv.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "core/text.h"

namespace voxflow {
namespace {

bool could_be_formula(std::string cell) {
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

std::string csv_line(const std::vector<std::string>& cells, char separator) {
  std::ostringstream line;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) line << separator;
    const std::string text = could_be_formula(cell) ? "'" + cell : cell;
    if (needs_quotes(text, separator)) {
      line << std::quoted(text, '"', '"');
    } else {
      line << text;
    }
  }
  return line.str() + '\n';
}

}  // namespace voxflow
