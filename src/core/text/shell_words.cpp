#include "core/text/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace voxflow {
namespace {

bool is_control_byte(unsigned char byte) { return byte < ' ' || byte == 0x7f; }

bool is_plain_in_shell(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         std::string_view("_-+=.,/:@%").find(letter) != std::string_view::npos;
}

bool is_valid_utf8(const std::string& word) {
  using Handler = nlohmann::json::error_handler_t;
  const nlohmann::json text = word;
  return text.dump(-1, ' ', false, Handler::ignore) == text.dump(-1, ' ', false, Handler::replace);
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain_in_shell)) return word;
  const bool is_printable = is_valid_utf8(word) && std::ranges::none_of(word, is_control_byte);
  std::string quoted = is_printable ? "'" : "$'";
  for (const char letter : word) {
    if (is_printable) {
      quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    } else {
      quoted += is_plain_in_shell(letter) ? std::string(1, letter)
                                          : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    }
  }
  return quoted + "'";
}

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(shell_word(word));
  return line;
}

}  // namespace voxflow
