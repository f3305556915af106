#include "core/text/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace voxflow {

std::string lowered(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    std::string_view piece = text.substr(start, end - start);
    piece.remove_prefix(std::min(piece.find_first_not_of(" \t"), piece.size()));
    pieces.push_back(piece.substr(0, piece.find_last_not_of(" \t") + 1));
    start = end + 1;
  }
  return pieces;
}

std::string format_bytes(std::size_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  const int power = std::min(static_cast<int>(std::log2(bytes) / 10), 4);
  return fmt::format("{:.1f} {}iB", std::ldexp(bytes, -10 * power), "KMGT"[power - 1]);
}

std::optional<std::size_t> parse_bytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = parse_number<double>(text.substr(0, digits));
  const std::string unit = lowered(std::string(split(text.substr(digits), '\n').front()));
  int power = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    if (number && (unit == prefix || unit == prefix + "b" || unit == prefix + "ib")) {
      return static_cast<std::size_t>(std::min(std::ldexp(*number, 10 * power), 1e18));
    }
    ++power;
  }
  return std::nullopt;
}

}  // namespace voxflow
