#pragma once

#include <string>
#include <string_view>

#include "report/raster.h"

namespace voxflow {

struct Pen {
  int size = 14;  ///< The line's height in pixels.
  Rgb colour{};
  double anchor = 0;      ///< The share of the text that lies left of its place: 0.5 centres it.
  bool outlined = false;  ///< In black, so that light text shows on any picture.
};

/// Writes ASCII text whose baseline is at `y`. What leaves the picture is cut off.
void write_on(Picture& picture, int x, int y, std::string_view text, const Pen& pen);

/// Breaks the text at blanks, into lines of at most so many pixels. Only a single word may be wider.
std::vector<std::string> wrapped_lines(std::string_view text, int width, const Pen& pen);

}  // namespace voxflow
