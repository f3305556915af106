#include "io/transform/chain_entry.h"

#include "io/text/text.h"

namespace voxflow {

ChainEntry::ChainEntry(const std::filesystem::path& word) : file(word) {
  std::string_view text = word.native();
  if (std::error_code unreachable; !text.starts_with('[') || !text.ends_with(']') || exists(word, unreachable)) return;
  text = text.substr(1, text.size() - 2);
  if (const std::size_t comma = text.rfind(','); comma != std::string_view::npos) {
    const std::string_view flag = trimmed(text.substr(comma + 1));
    is_inverted = flag == "1";
    if (is_inverted || flag == "0") text = text.substr(0, comma);
  }
  file = trimmed(text);
}

std::filesystem::path ChainEntry::within(const std::filesystem::path& folder) const {
  return is_inverted ? std::filesystem::path("[" + (folder / file).string() + ",1]") : folder / file;
}

}  // namespace voxflow
