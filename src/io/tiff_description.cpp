#include "io/tiff_description.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/image.h"
#include "io/key_values.h"
#include "io/placement.h"
#include "io/text.h"

namespace voxflow {
namespace {

int count(const KeyValues& entries, std::string_view key) { return checked_extent(entries.number(key).value_or(1)); }

/// Empty unless both are there.
std::string_view between(std::string_view text, std::string_view opening, std::string_view closing) {
  const std::size_t found = text.find(opening);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + opening.size());
  const std::size_t end = text.find(closing);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

int product(int slices, int channels, int frames) { return checked_extent(1.0 * slices * channels * frames); }

void set_spacing(TiffDescription& result, int axis, std::optional<double> length, std::string_view unit) {
  const double millimetres = millimetres_per(unit);
  if (millimetres == 0) result.calibrated = false;
  if (length && *length != 0) result.spacing[axis] = std::abs(*length) * (millimetres == 0 ? 1 : millimetres);
}

TiffDescription parse_imagej(std::string_view text, const std::array<double, 2>& resolution) {
  KeyValues entries;
  for (const std::string_view line : split(text, "\r\n")) entries.add_line(line);
  TiffDescription result;
  result.may_omit_page_headers = result.calibrated = true;
  result.channels = count(entries, "channels");
  result.frames = count(entries, "frames");
  result.pages = std::max(count(entries, "images"), product(count(entries, "slices"), result.channels, result.frames));
  const std::string_view unit = entries.text("unit", "");
  const auto pixel = [&](int axis) {
    return resolution[axis] > 0 ? std::optional(1 / resolution[axis]) : std::nullopt;
  };
  set_spacing(result, 0, pixel(0), unit);
  set_spacing(result, 1, pixel(1), entries.text("yunit", unit));
  // ImageJ leaves out a stack's spacing when it is one unit.
  const std::optional<double> depth = entries.number("spacing");
  set_spacing(result, 2, depth || result.pages == 1 ? depth : 1, entries.text("zunit", unit));
  // A straight-line calibration, which is also how ImageJ stores signed 16-bit values.
  if (entries.number("cf") == 0) {
    result.intercept = entries.number("c0").value_or(0);
    result.slope = entries.number("c1").value_or(1);
  }
  return result;
}

TiffDescription parse_ome(std::string_view attributes) {
  KeyValues entries;
  const std::vector<std::string_view> pieces = split(attributes, "\"'");
  for (std::size_t at = 0; at + 1 < pieces.size(); ++at) {
    if (pieces[at].ends_with('=')) entries.add(pieces[at].substr(0, pieces[at].size() - 1), pieces[at + 1]);
  }
  TiffDescription result;
  result.calibrated = true;
  result.channels = count(entries, "SizeC");
  result.frames = count(entries, "SizeT");
  result.pages = product(count(entries, "SizeZ"), result.channels, result.frames);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = std::string("PhysicalSize") + "XYZ"[axis];
    set_spacing(result, axis, entries.number(key), entries.text(key + "Unit", "um"));
  }
  return result;
}

/// An array's last two axes are a page, and whatever precedes the last three is counted as frames.
TiffDescription parse_tifffile(std::string_view json) {
  TiffDescription result;
  result.may_omit_page_headers = json.find("\"truncated\": true") != std::string_view::npos;
  std::vector<std::string_view> extents = split(between(json, "\"shape\": [", "]"), ",");
  while (!extents.empty() && extents.back() == "1") extents.pop_back();
  int pages = 1;
  for (std::size_t axis = 0; axis + 2 < extents.size(); ++axis) {
    const int extent = checked_extent(to_number(extents[axis]).value_or(1));
    if (extent > 1) result.frames = std::exchange(pages, product(pages, extent, 1));
  }
  if (pages > 1) result.pages = pages;
  return result;
}

}  // namespace

TiffDescription parse_tiff_description(std::string_view text, const std::array<double, 2>& resolution) {
  if (text.starts_with("ImageJ=") || text.starts_with("SCIFIO=")) return parse_imagej(text, resolution);
  if (text.find("<OME") != std::string_view::npos) {
    if (const std::string_view pixels = between(text, "<Pixels ", ">"); !pixels.empty()) return parse_ome(pixels);
  }
  return parse_tifffile(text);
}

}  // namespace voxflow
