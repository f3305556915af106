#pragma once

#include <fmt/core.h>

#include "report/assets.h"
#include "report/html_text.h"

namespace voxflow {

/// Of a page with pictures, up to its body. It forbids the page to load anything.
inline std::string page_head(std::string_view title, std::string_view style) {
  return fmt::format(fmt::runtime(assets::head_html), fmt::arg("title", html_text(title)), fmt::arg("style", style));
}

}  // namespace voxflow
