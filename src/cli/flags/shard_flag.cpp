#include "cli/flags/shard_flag.h"

#include "core/text/text.h"

namespace voxflow {

std::optional<Shard> shard_option(const Arguments& arguments) {
  const auto parse = [](const std::string& text) -> std::optional<Shard> {
    const std::vector<std::string_view> pieces = split(text, '/');
    if (pieces.size() != 2) return std::nullopt;
    const Shard shard{parse_number<int>(pieces[0]).value_or(0), parse_number<int>(pieces[1]).value_or(0)};
    return shard.number >= 1 && shard.number <= shard.count ? std::optional(shard) : std::nullopt;
  };
  return arguments.parsed("shard", "I/N with I from 1 to N, such as 2/8", parse);
}

}  // namespace voxflow
