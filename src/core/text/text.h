#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxflow {

/// With ASCII letters in lower case.
std::string lowered(std::string text);

/// The pieces between separators, without surrounding blanks.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Nothing unless the whole text is one number.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <typename Number>
std::optional<Number> parse_within(std::string_view text, Number low, Number high) {
  const std::optional<Number> parsed = parse_number<Number>(text);
  return parsed && *parsed >= low && *parsed <= high ? parsed : std::nullopt;
}

/// For example "1.5 GiB".
std::string format_bytes(std::size_t bytes);

/// Reads "4G", "1.5GiB", "500MB" or a plain count; the units are powers of 1024.
std::optional<std::size_t> parse_bytes(std::string_view text);

}  // namespace voxflow
