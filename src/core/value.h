#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace voxflow {

/// An option's value, for code that shows or stores options without knowing them.
using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<int>>;
using NamedValues = std::vector<std::pair<std::string, Value>>;

}  // namespace voxflow
