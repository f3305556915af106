#include "io/image/tiff/tiff_description.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <regex>

#include "io/files/file_fault.h"
#include "io/image/image.h"
#include "io/image/placement.h"
#include "io/image/tiff/tiff_ome.h"
#include "io/image/tiff/tiff_placement.h"
#include "io/text/key_values.h"
#include "io/text/text.h"
#include "io/text/time_units.h"

namespace voxflow {
namespace {

bool is_from_imagej(std::string_view text) { return text.starts_with("ImageJ=") || text.starts_with("SCIFIO="); }
bool is_from_tifffile(std::string_view text) {
  return text.starts_with('{') && text.find(R"("shape")") != std::string_view::npos;
}
/// As tifffile began its description before it used JSON.
constexpr std::string_view old_shape_start = "shape=(";

/// ImageJ writes µ as \u00B5, as JSON does.
std::string imagej_unit(const KeyValues& entries, std::string_view key, std::string_view otherwise) {
  const std::string_view text = entries.text(key, otherwise);
  const auto unescaped = nlohmann::json::parse(fmt::format("\"{}\"", text), nullptr, false);
  return unescaped.is_string() ? unescaped.get<std::string>() : std::string(text);
}

TiffAxes imagej_axes(const KeyValues& entries, const TiffContext& context) {
  const auto count = [&](std::string_view key) { return checked_extent(entries.number(key).value_or(1)); };
  const int frames = count("frames");
  int slices = count("slices");
  int channels = count("channels");
  // Bio-Formats counts the colours of an RGB page as channels.
  if (channels == context.page.samples && std::ssize(context.pages) == std::int64_t{slices} * frames) channels = 1;
  const double planes = 1.0 * count("channels") * frames;
  if (const int images = count("images"); images > planes * slices) {
    if (planes > 1 && (slices > 1 || std::fmod(images, planes) != 0)) {
      throw FileFault("its ImageJ description counts {} images, but {} slices, {} frames and {} channels", images,
                      slices, frames, channels);
    }
    slices = static_cast<int>(images / planes);
  }
  std::string order = lowered(std::string(entries.text("order", "default")));
  if (order == "default") order = "czt";
  if (order.starts_with("xy")) order.erase(0, 2);
  if (!std::ranges::is_permutation(order, std::string_view("czt")))
    throw FileFault("its ImageJ description has the unknown order \"{:.80}\"", order);
  TiffAxes axes;
  for (const char letter : order) {
    if (letter == 'c') axes.push_back({'C', channels});
    if (letter == 'z') axes.push_back({'Z', slices});
    if (letter == 't') axes.push_back({'T', frames});
  }
  std::ranges::reverse(axes);
  return axes;
}

TiffDescription parse_imagej(std::string_view text, const TiffContext& context) {
  KeyValues entries;
  for (const std::string_view line : split_nonblank(text, "\r\n")) entries.add_line(line);
  TiffDescription result{.order = {imagej_axes(entries, context), axes_of(context.page)}};
  result.may_omit_page_headers = result.calibrated = result.palette_is_for_display = true;
  result.confirms_channels = entries.text("mode", "grayscale") != "grayscale";
  const std::string_view unit = entries.text("unit", "");
  for (int axis = 0; axis < 2; ++axis) {
    const double pixels = context.resolution[axis];
    result.set_spacing(axis, pixels > 0 ? 1 / pixels : 0, imagej_unit(entries, axis == 0 ? "unit" : "yunit", unit));
  }
  // ImageJ leaves out a stack's spacing when it is one unit.
  const std::optional<double> depth = entries.number("spacing");
  result.set_spacing(2, depth || page_count(result.order.across) == 1 ? depth : 1, imagej_unit(entries, "zunit", unit));
  if (result.order.extent('T') > 1) {
    if (const double interval = entries.number("finterval").value_or(0); interval > 0) {
      result.time_step = time_step_in_seconds(interval, imagej_unit(entries, "tunit", "s"), context.warn);
    } else if (const double rate = entries.number("fps").value_or(0); rate > 0) {
      result.time_step = 1 / rate;
    }
  }
  result.placement = entries.text(placement_key);
  // A straight-line calibration, which is also how ImageJ stores signed 16-bit values.
  if (entries.number("cf") == 0) {
    result.intercept = entries.number("c0").value_or(0);
    result.slope = entries.number("c1").value_or(1);
  }
  return result;
}

/// tifffile's letter for an axis of unknown meaning.
constexpr char unnamed_axis = 'Q';

/// In our letters, and without those of length 1.
TiffAxes tifffile_axes(const std::vector<double>& shape, std::string_view names) {
  std::string letters = lowered(std::string(names));
  // Pages that were written one by one get an axis in the shape, but no letter.
  if (letters.empty() || letters.size() + 1 == shape.size()) letters.insert(0, shape.size() - letters.size(), 'q');
  if (letters.size() != shape.size())
    throw FileFault("its axes \"{:.80}\" do not fit its shape ({})", names, fmt::join(shape, ", "));
  TiffAxes axes;
  for (std::size_t at = 0; at < shape.size(); ++at) {
    if (shape[at] == 1) continue;
    const std::size_t known = std::string_view("xyztcsqi").find(letters[at]);
    if (known == std::string_view::npos)
      throw FileFault(
          "has the axes \"{:.80}\"; only X, Y, Z, T, C and S are supported, so save each step of the other to a file "
          "of its own",
          names);
    const char name = "XYZTCCQQ"[known];
    if (name != 'C' && name != unnamed_axis && extent_of(axes, name) > 1)
      throw FileFault("its axes \"{:.80}\" name {} twice", names, name);
    axes.push_back({name, checked_extent(shape[at])});
  }
  return axes;
}

/// Moves the last axes, which fill a page, to `within`. False if none do.
bool split_off_page(TiffOrder& order, const PageLayout& page) {
  const double on_page = 1.0 * page.width * page.height * page.samples;
  double values = 1;
  for (; values < on_page && !order.across.empty(); order.across.pop_back()) {
    values *= order.across.back().extent;
    order.within.insert(order.within.begin(), order.across.back());
  }
  return values == on_page;
}

/// Whether an array is one frame that has no slices, so that more like it are further frames.
bool is_flat_frame(std::string_view names, const TiffOrder& order) {
  const std::string letters = lowered(std::string(names));
  return letters.find('t') != std::string::npos && letters.find_first_of("zqi") == std::string::npos &&
         order.extent('T') == 1;
}

/// From the fastest outwards, axes without a name are slices, and then frames. False if any other is left.
bool name_other_axes(TiffOrder& order, bool lacks_slices) {
  bool outside_slices = lacks_slices || extent_of(order.within, 'Z') > 1;
  for (auto axis = order.across.rbegin(); axis != order.across.rend(); ++axis) {
    if (axis->name == unnamed_axis) {
      const char name = outside_slices ? 'T' : 'Z';
      if (order.extent(name) > 1) return false;
      axis->name = name;
    }
    outside_slices = outside_slices || axis->name == 'Z';
  }
  return extent_of(order.within, unnamed_axis) == 1;
}

TiffDescription describe_array(const std::vector<double>& shape, std::string_view names, const PageLayout& page) {
  const TiffAxes axes = tifffile_axes(shape, names);
  TiffOrder order{.across = axes};
  const bool fits = split_off_page(order, page);
  if (std::ranges::all_of(axes, [](const TiffAxis& axis) { return axis.name == unnamed_axis; })) {
    order.within = axes_of(page);
    // Programs that crop or scale the pages keep the description.
    if (!fits) order.across.assign(axes.begin(), axes.end() - std::min(axes.size(), order.within.size()));
  } else if (!fits) {
    throw FileFault("its shape ({}) does not fit its pages of {} x {} pixels", fmt::join(shape, ", "), page.width,
                    page.height);
  }
  const bool is_frame = is_flat_frame(names, order);
  if (!name_other_axes(order, is_frame)) {
    throw FileFault(
        "has the shape ({}), and does not say which axes are slices, frames and channels; name them when you save it, "
        "as in metadata={{'axes': 'TZCYX'}}",
        fmt::join(shape, ", "));
  }
  return {.order = order,
          .repeated_along = is_frame ? 'T' : 'Z',
          .confirms_channels = names.find_first_of("CScs") != std::string_view::npos};
}

TiffDescription parse_tifffile(std::string_view text, const PageLayout& page) {
  // Python writes these numbers, which JSON lacks.
  static const std::regex not_finite("NaN|-?Infinity");
  const auto json = nlohmann::json::parse(std::regex_replace(std::string(text), not_finite, "null"), nullptr, false);
  if (json.is_discarded() && text.starts_with(R"({"shape":)")) throw FileFault("its tifffile description is damaged");
  if (!json.contains("shape") || !json.at("shape").is_array()) return {.order = {.within = axes_of(page)}};
  try {
    TiffDescription result = describe_array(json.at("shape").get<std::vector<double>>(), json.value("axes", ""), page);
    result.may_omit_page_headers = json.value("truncated", false);
    return result;
  } catch (const nlohmann::json::exception& error) {
    throw FileFault("its tifffile description is damaged: {}", error.what());
  }
}

}  // namespace

void TiffDescription::set_spacing(int axis, std::optional<double> length, std::string_view unit) {
  const double millimetres = millimetres_per(unit);
  if (millimetres == 0) calibrated = false;
  if (length && *length != 0) spacing[axis] = std::abs(*length) * (millimetres == 0 ? 1 : millimetres);
}

std::string stack_description_among(const std::vector<std::string>& texts) {
  const auto found = std::ranges::find_if(texts, [](const std::string& text) {
    return is_from_imagej(text) || is_from_tifffile(text) || is_ome_xml(text) || text.starts_with(old_shape_start);
  });
  return found == texts.end() ? "" : *found;
}

TiffDescription parse_tiff_description(std::string_view text, const TiffContext& context) {
  if (is_from_imagej(text)) return parse_imagej(text, context);
  if (is_from_tifffile(text)) return parse_tifffile(text, context.page);
  if (is_ome_xml(text)) return parse_ome(text, context);
  if (text.starts_with(old_shape_start)) {
    if (const auto shape = to_numbers(text.substr(old_shape_start.size()), ",)"))
      return describe_array(*shape, "", context.page);
  }
  return {.order = {.within = axes_of(context.page)}};
}

}  // namespace voxflow
