#include "io/text/key_values.h"

#include "io/files/file_fault.h"
#include "io/text/text.h"

namespace voxflow {

void KeyValues::add(std::string_view key, std::string_view value) { values_.emplace(trimmed(key), trimmed(value)); }

void KeyValues::add_line(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals != std::string_view::npos) add(line.substr(0, equals), line.substr(equals + 1));
}

std::string_view KeyValues::text(std::string_view key, std::string_view otherwise) const {
  const auto found = values_.find(key);
  return found == values_.end() ? otherwise : found->second;
}

std::optional<double> KeyValues::number(std::string_view key) const {
  if (!values_.contains(key)) return std::nullopt;
  const std::optional<double> value = to_number(text(key));
  if (!value) throw FileFault("its {} should be a number, and is \"{:.80}\"", key, text(key));
  return value;
}

}  // namespace voxflow
