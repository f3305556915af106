#pragma once

#include <string>
#include <string_view>

namespace voxflow {

/// Safe as an element's text and inside a quoted attribute.
inline std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>\"'\r").find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += "&#" + std::to_string(static_cast<int>(letter)) + ';';
    }
  }
  return escaped;
}

}  // namespace voxflow
