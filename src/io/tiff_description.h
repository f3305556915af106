#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace voxflow {

/// What ImageJ, OME or tifffile noted in the ImageDescription of a stack's first page.
struct TiffDescription {
  std::optional<int> pages;
  int channels = 1;
  int frames = 1;
  std::array<std::optional<double>, 3> spacing;  ///< In millimetres if `calibrated`.
  bool calibrated = false;
  bool may_omit_page_headers = false;  ///< The pixels of all pages may follow those of the first.
  double slope = 1;
  double intercept = 0;
};

/// `resolution` is the page's pixels per unit along x and y, or 0; ImageJ names the unit in the description.
TiffDescription parse_tiff_description(std::string_view text, const std::array<double, 2>& resolution);

}  // namespace voxflow
