#include "core/text/spelling.h"

#include <fmt/core.h>

#include <algorithm>

namespace voxflow {

Spelling users_spelling = Spelling::Flags;

std::string setting(std::string name, std::string_view value, Spelling spelling) {
  if (spelling == Spelling::Keywords) return value.empty() ? name : fmt::format("{}='{}'", name, value);
  std::ranges::replace(name, '_', '-');
  return fmt::format("{}{}{}", name == "output" ? "-o" : "--" + name, value.empty() ? "" : " ", value);
}

}  // namespace voxflow
