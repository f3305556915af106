#include "device/sources.h"

#include <set>

namespace voxflow {
namespace {

void append(std::string_view text, std::set<std::string_view>& seen, std::string& result) {
  constexpr std::string_view directive = "#include \"";
  for (auto start = text.find(directive); start != std::string_view::npos; start = text.find(directive)) {
    result += text.substr(0, start);
    text.remove_prefix(start + directive.size());
    const std::string_view name = text.substr(0, text.find('"'));
    text.remove_prefix(name.size() + 1);
    if (seen.insert(name).second) append(embedded_sources().at(name), seen, result);
  }
  result += text;
}

}  // namespace

std::string with_includes(std::string_view text) {
  std::set<std::string_view> seen;
  std::string result;
  append(text, seen, result);
  return result;
}

}  // namespace voxflow
