#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxflow {

/// The entries of a text header, which must outlive them. A value of the wrong form is a fault that names its key.
class KeyValues {
 public:
  /// The first value of a key stays.
  void add(std::string_view key, std::string_view value);
  /// Adds "key = value" and returns the key, which is empty for any other line.
  std::string_view add_line(std::string_view line);

  bool contains(std::string_view key) const { return values_.contains(key); }
  std::string_view text(std::string_view key, std::string_view otherwise = {}) const;
  std::optional<double> number(std::string_view key) const;
  /// At least `count` numbers, or none if the key is absent.
  std::vector<double> numbers(std::string_view key, std::size_t count) const;

 private:
  std::map<std::string_view, std::string_view> values_;
};

}  // namespace voxflow
