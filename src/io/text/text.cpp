#include "io/text/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace voxflow {

std::string_view trimmed(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr std::string_view blank = " \t\r\n\0"sv;
  text.remove_prefix(std::min(text.find_first_not_of(blank), text.size()));
  return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::vector<std::string_view> split_nonblank(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (const auto piece = trimmed(text.substr(start, end - start)); !piece.empty()) pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::string alternatives(std::span<const std::string_view> words) {
  return fmt::format("{} or {}", fmt::join(words.first(words.size() - 1), ", "), words.back());
}

std::optional<double> to_number(std::string_view text) {
  const std::optional<double> number = parse_number<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::vector<double>> to_numbers(std::string_view text, std::string_view separators) {
  std::vector<double> numbers;
  for (const std::string_view piece : split_nonblank(text, separators)) {
    const std::optional<double> number = to_number(piece);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string with_plain_line_ends(std::string_view raw) {
  std::string text;
  char previous = 0;
  for (const char letter : raw) {
    if (letter != '\n' || previous != '\r') text += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return text;
}

}  // namespace voxflow
