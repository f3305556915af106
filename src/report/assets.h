#pragma once

#include <string_view>

/// Files that the build embeds.
namespace voxflow::assets {

extern const std::string_view head_html;
extern const std::string_view report_html;
extern const std::string_view report_css;
extern const std::string_view report_js;
extern const std::string_view series_html;
extern const std::string_view series_css;
extern const std::string_view series_js;
extern const std::string_view font;  ///< TrueType.

}  // namespace voxflow::assets
