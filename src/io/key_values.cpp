#include "io/key_values.h"

#include "io/file_fault.h"
#include "io/text.h"

namespace voxflow {

void KeyValues::add(std::string_view key, std::string_view value) { values_.emplace(trimmed(key), trimmed(value)); }

std::string_view KeyValues::add_line(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return {};
  add(line.substr(0, equals), line.substr(equals + 1));
  return trimmed(line.substr(0, equals));
}

std::string_view KeyValues::text(std::string_view key, std::string_view otherwise) const {
  const auto found = values_.find(key);
  return found == values_.end() ? otherwise : found->second;
}

std::optional<double> KeyValues::number(std::string_view key) const {
  return contains(key) ? std::optional(numbers(key, 1)[0]) : std::nullopt;
}

std::vector<double> KeyValues::numbers(std::string_view key, std::size_t count) const {
  if (!contains(key)) return {};
  std::optional<std::vector<double>> values = to_numbers(text(key), " \t");
  if (!values || values->size() < count) {
    throw FileFault("its {} should be {} number(s), and is \"{:.80}\"", key, count, text(key));
  }
  return std::move(*values);
}

}  // namespace voxflow
