#pragma once

#include <map>
#include <optional>
#include <string_view>

namespace voxflow {

/// The entries of a text header, which must outlive them. A value of the wrong form is a fault that names its key.
class KeyValues {
 public:
  /// The first value of a key stays.
  void add(std::string_view key, std::string_view value);
  /// Adds "key = value", and passes over any other line.
  void add_line(std::string_view line);

  std::string_view text(std::string_view key, std::string_view otherwise = {}) const;
  std::optional<double> number(std::string_view key) const;

 private:
  std::map<std::string_view, std::string_view> values_;
};

}  // namespace voxflow
