#include "io/image/tiff/tiff_microscopes.h"

#include <cmath>
#include <cstring>

#include "io/files/file_fault.h"
#include "io/image/image.h"
#include "io/text/key_values.h"
#include "io/text/text.h"
#include "io/text/time_units.h"

namespace voxflow {
namespace {

/// Lines such as "SI.hChannels.channelSave = [1;2]", in MATLAB's notation.
class ScanImageSettings {
 public:
  explicit ScanImageSettings(std::string_view text) {
    for (std::string_view line : split_nonblank(text, "\r\n")) {
      for (const std::string_view prefix : {"scanimage.", "SI."}) {
        if (line.starts_with(prefix)) line.remove_prefix(prefix.size());
      }
      entries_.add_line(line);
    }
  }

  std::vector<double> numbers(std::string_view key) const {
    return to_numbers(entries_.text(key), "[]; ,").value_or(std::vector<double>());
  }

  /// Of the first of these keys that has one. Inf and [] are none.
  std::optional<double> number(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      if (const std::vector<double> values = numbers(key); values.size() == 1) return values[0];
    }
    return std::nullopt;
  }

  bool is_on(std::string_view key, std::string_view otherwise = "false") const {
    return entries_.text(key, otherwise) == "true" || entries_.text(key) == "1";
  }

  std::string_view text(std::string_view key) const { return entries_.text(key); }

 private:
  KeyValues entries_;
};

/// What is scanned for one volume. Each scan gives a page for each channel.
struct ScanImageStack {
  int slices = 1;
  int repeats = 1;  ///< Of each slice, before the next.
  int flyback = 0;  ///< Scans after the last slice, while the focus returns.

  explicit ScanImageStack(const ScanImageSettings& settings) {
    if (!settings.is_on("hStackManager.enable", "true")) return;
    slices = checked_extent(settings.number({"hStackManager.actualNumSlices", "hStackManager.numSlices"}).value_or(1));
    if (slices == 1) return;
    const double averaged = settings.number({"hScan2D.logAverageFactor"}).value_or(1);
    repeats = checked_extent(std::ceil(settings.number({"hStackManager.framesPerSlice"}).value_or(1) / averaged));
    const std::string_view mode = settings.text("hStackManager.stackMode");
    const bool is_fast = mode.empty() ? settings.is_on("hFastZ.enable") : mode == "'fast'";
    if (is_fast && settings.is_on("hFastZ.discardFlybackFrames", "true"))
      flyback = checked_extent(settings.number({"hFastZ.numDiscardFlybackFrames"}).value_or(0) + 1) - 1;
  }

  int scans() const { return checked_extent(1.0 * slices * repeats + flyback); }
};

void calibrate_scanimage(TiffDescription& result, const ScanImageSettings& settings, const ScanImageStack& stack,
                         const PageLayout& page) {
  result.calibrated = true;
  // The corners of the field of view, from the top left and along the first row.
  if (const std::vector<double> corners = settings.numbers("hRoiManager.imagingFovUm");
      corners.size() == 8 && !settings.is_on("hRoiManager.mroiEnable")) {
    result.set_spacing(0, std::hypot(corners[2] - corners[0], corners[3] - corners[1]) / page.width, "um");
    result.set_spacing(1, std::hypot(corners[4] - corners[2], corners[5] - corners[3]) / page.height, "um");
  }
  if (stack.slices > 1 && settings.text("hStackManager.stackDefinition") != "'arbitrary'")
    result.set_spacing(2, settings.number({"hStackManager.actualStackZStepSize", "hStackManager.stackZStepSize"}),
                       "um");
  const double rate = settings.number({"hRoiManager.scanFrameRate"}).value_or(0);
  const double averaged = settings.number({"hScan2D.logAverageFactor"}).value_or(1);
  // A motor takes a time between slices that is not stated.
  const bool is_steady = stack.slices == 1 || (settings.is_on("hFastZ.enable") && stack.repeats == 1);
  if (rate > 0 && is_steady) result.time_step = stack.scans() * averaged / rate;
}

/// These headers come from PCs, and are little-endian.
template <typename Number>
Number header_number(std::string_view header, std::size_t offset) {
  if (header.size() < offset + sizeof(Number)) throw FileFault("is truncated within its microscope's header");
  std::string bytes(header.substr(offset, sizeof(Number)));
  if (std::endian::native == std::endian::big) std::ranges::reverse(bytes);
  Number number;
  std::memcpy(&number, bytes.data(), sizeof number);
  return std::isfinite(number) ? number : 0;
}

TiffDescription microscope_description(const PageLayout& page) {
  return {.order = {.within = axes_of(page)},
          .calibrated = true,
          .may_be_repeated = false,
          .confirms_channels = true,
          .palette_is_for_display = true};
}

}  // namespace

std::optional<TiffDescription> parse_scanimage(std::string_view text, std::string_view frame,
                                               const TiffContext& context) {
  const ScanImageSettings settings(text);
  const auto channels = static_cast<int>(settings.numbers("hChannels.channelSave").size());
  if (channels == 0) {
    if (text.starts_with("state.") || text.find("scanimage.SI") != std::string_view::npos)
      context.warn(
          "is from a ScanImage before 2015, whose channels and frames are not told apart; all pages are slices");
    return std::nullopt;
  }
  const ScanImageStack stack(settings);
  // A long recording is split into files, wherever their size is reached.
  const double earlier = ScanImageSettings(frame).number({"frameNumberAcquisition"}).value_or(1) - 1;
  const double averaged = settings.number({"hScan2D.logAverageFactor"}).value_or(1);
  if (std::fmod(std::floor(earlier / averaged), stack.scans()) != 0)
    throw FileFault("starts within a volume of its ScanImage recording; join the recording's files first");
  const int stride = checked_extent(1.0 * stack.scans() * channels);
  const int used = stride - stack.flyback * channels;
  const int pages = static_cast<int>(context.pages.size());
  const int volumes = (pages + stride - used) / stride;
  if (volumes == 0) throw FileFault("has {} pages, and one volume of its ScanImage recording needs {}", pages, used);
  if (pages > volumes * stride)
    context.warn(fmt::format("passes over its last {} page(s), which are no whole volume", pages - volumes * stride));
  TiffDescription result = microscope_description(context.page);
  result.order.across = {{'T', volumes}, {'Z', stack.slices}, {'T', stack.repeats}, {'C', channels}};
  result.skips_pages = true;
  for (int plane = 0; plane < volumes * used; ++plane) result.pages[plane] = plane / used * stride + plane % used;
  calibrate_scanimage(result, settings, stack, context.page);
  return result;
}

TiffDescription parse_fluoview(std::string_view header, const TiffContext& context) {
  // Ten axes follow a preamble, the fastest first. Each has a name, a size, an origin, a step and a unit.
  constexpr std::size_t first_axis = 284;
  constexpr std::size_t axis_bytes = 100;
  if (header.size() < microscope_header_bytes) throw FileFault("is truncated within its FluoView header");
  const auto word_at = [&](std::size_t offset, std::size_t size) {
    const std::string_view field = header.substr(offset, size);
    return std::string(trimmed(field.substr(0, field.find('\0'))));
  };
  static const std::map<std::string, char> letters{{"x", 'X'},    {"y", 'Y'},  {"z", 'Z'},         {"t", 'T'},
                                                   {"time", 'T'}, {"ch", 'C'}, {"wavelength", 'C'}};
  TiffDescription result = microscope_description(context.page);
  for (std::size_t start = first_axis; start < microscope_header_bytes; start += axis_bytes) {
    const auto size = header_number<std::int32_t>(header, start + 16);
    if (size <= 1) continue;
    const auto letter = letters.find(lowered(word_at(start, 16)));
    const bool is_on_page = start < first_axis + 2 * axis_bytes;
    if (letter == letters.end() || is_on_page != (letter->second == 'X' || letter->second == 'Y')) {
      throw FileFault("has a FluoView axis \"{}\" that is not supported there; save it as OME-TIFF with Fiji",
                      word_at(start, 16));
    }
    const auto step = header_number<double>(header, start + 28);
    const std::string unit = word_at(start + 36, 64);
    if (!is_on_page) result.order.across.insert(result.order.across.begin(), {letter->second, checked_extent(size)});
    if (letter->second >= 'X') result.set_spacing(letter->second - 'X', step, unit);
    if (letter->second == 'T') result.time_step = time_step_in_seconds(std::abs(step), unit, context.warn);
  }
  return result;
}

TiffDescription parse_lsm(std::string_view header, const TiffContext& context) {
  const auto extent = [&](std::size_t offset) { return checked_extent(header_number<std::int32_t>(header, offset)); };
  // Stacks, and planes or stacks in time. The others are lines and points.
  const int scan_type = header_number<std::uint16_t>(header, 88);
  if (scan_type != 0 && scan_type != 3 && scan_type != 6)
    throw FileFault("is an LSM scan of lines or points, which is not supported; save it as OME-TIFF with Fiji");
  TiffDescription result = microscope_description(context.page);
  result.order.across = {{'T', extent(24)}, {'Z', extent(16)}};
  if (std::ssize(context.pages) > page_count(result.order.across))
    throw FileFault("holds several LSM positions or tiles, which is not supported; save it as OME-TIFF with Fiji");
  for (int axis = 0; axis < 3; ++axis) result.set_spacing(axis, header_number<double>(header, 40 + 8 * axis), "m");
  result.time_step = std::abs(header_number<double>(header, 112));
  return result;
}

}  // namespace voxflow
