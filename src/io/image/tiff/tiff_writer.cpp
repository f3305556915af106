#include "io/image/tiff/tiff_writer.h"

#include <fmt/core.h>
#include <tiff.h>

#include <bit>
#include <cmath>
#include <map>

#include "io/files/file_fault.h"
#include "io/image/placement.h"
#include "io/image/tiff/tiff_placement.h"

// ImageJ reads only a stack's first directory, and expects all pixels in one run. libtiff would put a directory after
// each page, so the directories are laid out here.

namespace voxflow {
namespace {

template <typename Number>
std::string native_bytes(Number number, int times = 1) {
  std::string bytes;
  while (times-- > 0) bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  return bytes;
}

struct TagValue {
  std::uint16_t type;
  std::size_t count;
  std::string bytes;
};

TagValue short_tag(int value, int times = 1) {
  return {TIFF_SHORT, static_cast<std::size_t>(times), native_bytes<std::uint16_t>(value, times)};
}

TagValue rational_tag(double value) {
  double denominator = 1e9;
  while (denominator > 1 && value * denominator > UINT32_MAX) denominator /= 10;
  const double numerator = std::clamp<double>(std::round(value * denominator), 1, UINT32_MAX);
  return {TIFF_RATIONAL, 1, native_bytes<std::uint32_t>(numerator) + native_bytes<std::uint32_t>(denominator)};
}

/// Microscopes count in micrometres.
bool is_microscopic(const Grid& grid) { return grid.finest_spacing() < 0.05; }

int planes_in_slice(const ImageLayout& layout) { return is_tiff_colour(layout) ? 1 : layout.channels; }

int pages_of(const ImageLayout& layout) {
  const double pages = 1.0 * layout.frames * layout.grid.size[2] * planes_in_slice(layout);
  if (pages > 1e6) throw FileFault("would have {} pages, and the limit for TIFF is 1000000; use .mha or .nrrd", pages);
  return static_cast<int>(pages);
}

std::string imagej_text(const ImageLayout& layout) {
  const Grid& grid = layout.grid;
  const int channels = planes_in_slice(layout);
  std::string text = fmt::format("ImageJ=1.11a\nimages={}\nchannels={}\nslices={}\nframes={}\nhyperstack=true\n",
                                 pages_of(layout), channels, grid.size[2], layout.frames);
  if (channels > 1) text += "mode=composite\n";
  text += fmt::format("unit={}\nspacing={}\n", is_microscopic(grid) ? "micron" : "mm",
                      grid.spacing[2] * (is_microscopic(grid) ? 1000 : 1));
  if (layout.frames > 1 && layout.time_step > 0) text += fmt::format("finterval={}\n", layout.time_step);
  const std::string placement = placement_record(grid);
  return placement.empty() ? text : text + fmt::format("{}={}\n", placement_key, placement);
}

std::string ome_text(const ImageLayout& layout) {
  if (layout.type == PixelType::int64 || layout.type == PixelType::uint64)
    throw FileFault("TIFF cannot hold 64-bit integers in a form that Fiji reads; choose another type or format");
  const Grid& grid = layout.grid;
  const std::string_view type = is_integer(layout.type)             ? name_of(layout.type)
                                : layout.type == PixelType::float32 ? "float"
                                                                    : "double";
  std::string pixels = fmt::format(
      R"(<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="{}" SizeC="{}" SizeT="{}" Interleaved="{}" BigEndian="{}")",
      type, layout.channels, layout.frames, is_tiff_colour(layout), std::endian::native == std::endian::big);
  // In OME's default unit, micrometres: some readers heed no other.
  for (int axis = 0; axis < 3; ++axis)
    pixels +=
        fmt::format(R"( Size{0}="{1}" PhysicalSize{0}="{2}")", "XYZ"[axis], grid.size[axis], 1000 * grid.spacing[axis]);
  if (layout.frames > 1 && layout.time_step > 0) pixels += fmt::format(R"( TimeIncrement="{}")", layout.time_step);
  pixels += '>';
  for (int channel = 0; channel < planes_in_slice(layout); ++channel) {
    pixels += fmt::format(R"(<Channel ID="Channel:0:{0}" Name="Channel {0}" SamplesPerPixel="{1}"/>)", channel,
                          layout.channels / planes_in_slice(layout));
  }
  const std::string placement = placement_record(grid);
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?><OME xmlns="{0}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
      R"(xsi:schemaLocation="{0} {0}/ome.xsd" Creator="voxflow"><Image ID="Image:0">{1}{2})"
      R"(<TiffData IFD="0" PlaneCount="{3}"/></Pixels></Image></OME>)",
      "http://www.openmicroscopy.org/Schemas/OME/2016-06",
      placement.empty() ? "" : fmt::format("<Description>{}={}</Description>", placement_key, placement), pixels,
      pages_of(layout));
}

class DirectoryChain {
 public:
  DirectoryChain(const ImageLayout& layout, std::string description, bool is_big)
      : layout_(layout), description_(std::move(description)), is_big_(is_big) {}

  /// Their length does not depend on where the pixels start, so a first pass finds that.
  std::string bytes() const { return laid_out(laid_out(0).size()); }

 private:
  std::string word(std::size_t value) const {
    return is_big_ ? native_bytes<std::uint64_t>(value) : native_bytes<std::uint32_t>(value);
  }

  TagValue word_tag(std::size_t value) const {
    return {static_cast<std::uint16_t>(is_big_ ? TIFF_LONG8 : TIFF_LONG), 1, word(value)};
  }

  std::map<int, TagValue> tags_of(int page, std::size_t first_pixel) const {
    const Grid& grid = layout_.grid;
    const int samples = layout_.channels / planes_in_slice(layout_);
    const std::size_t size = pixel_bytes(layout_.type) * samples * grid.size[0] * grid.size[1];
    const int format = !is_integer(layout_.type)                ? SAMPLEFORMAT_IEEEFP
                       : name_of(layout_.type).starts_with('u') ? SAMPLEFORMAT_UINT
                                                                : SAMPLEFORMAT_INT;
    const auto long_tag = [](int value) { return TagValue{TIFF_LONG, 1, native_bytes<std::uint32_t>(value)}; };
    const double unit = is_microscopic(grid) ? 1e-3 : 1;
    std::map<int, TagValue> tags{
        {TIFFTAG_IMAGEWIDTH, long_tag(grid.size[0])},
        {TIFFTAG_IMAGELENGTH, long_tag(grid.size[1])},
        {TIFFTAG_BITSPERSAMPLE, short_tag(8 * static_cast<int>(pixel_bytes(layout_.type)), samples)},
        {TIFFTAG_COMPRESSION, short_tag(COMPRESSION_NONE)},
        {TIFFTAG_PHOTOMETRIC, short_tag(samples > 1 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)},
        {TIFFTAG_STRIPOFFSETS, word_tag(first_pixel + page * size)},
        {TIFFTAG_SAMPLESPERPIXEL, short_tag(samples)},
        {TIFFTAG_ROWSPERSTRIP, long_tag(grid.size[1])},
        {TIFFTAG_STRIPBYTECOUNTS, word_tag(size)},
        {TIFFTAG_XRESOLUTION, rational_tag(unit / grid.spacing[0])},
        {TIFFTAG_YRESOLUTION, rational_tag(unit / grid.spacing[1])},
        {TIFFTAG_RESOLUTIONUNIT, short_tag(RESUNIT_NONE)},
        {TIFFTAG_SAMPLEFORMAT, short_tag(format, samples)}};
    if (page == 0) tags[TIFFTAG_IMAGEDESCRIPTION] = {TIFF_ASCII, description_.size() + 1, description_ + '\0'};
    return tags;
  }

  /// The values that do not fit its entries follow it.
  void append_directory(std::string& file, const std::map<int, TagValue>& tags, bool is_last) const {
    const std::size_t width = word(0).size();
    file += is_big_ ? word(tags.size()) : native_bytes<std::uint16_t>(tags.size());
    const std::size_t end = file.size() + tags.size() * (4 + 2 * width) + width;
    std::string values;
    for (const auto& [tag, value] : tags) {
      file += native_bytes<std::uint16_t>(tag) + native_bytes(value.type) + word(value.count);
      if (value.bytes.size() <= width) {
        file += value.bytes + std::string(width - value.bytes.size(), '\0');
      } else {
        file += word(end + values.size());
        values += value.bytes + std::string(value.bytes.size() % 2, '\0');
      }
    }
    file += word(is_last ? 0 : end + values.size()) + values;
  }

  std::string laid_out(std::size_t first_pixel) const {
    std::string file = std::endian::native == std::endian::big ? "MM" : "II";
    file += native_bytes<std::uint16_t>(is_big_ ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC);
    if (is_big_) file += native_bytes<std::uint16_t>(8) + native_bytes<std::uint16_t>(0);
    file += word(file.size() + word(0).size());
    for (int page = 0, pages = pages_of(layout_); page < pages; ++page)
      append_directory(file, tags_of(page, first_pixel), page + 1 == pages);
    constexpr std::size_t alignment = 16;
    return file + std::string(-file.size() % alignment, '\0');
  }

  const ImageLayout& layout_;
  std::string description_;
  bool is_big_;
};

}  // namespace

bool is_tiff_colour(const ImageLayout& layout) {
  return layout.type == PixelType::uint8 && layout.interleaved && layout.channels == 3;
}

std::string tiff_directories(const WrittenImage& image) {
  using enum PixelType;
  if (is_sheared(image.grid)) throw FileFault("TIFF cannot hold sheared axes; use another format, or 'voxflow apply'");
  const bool suits_imagej = image.type == uint8 || image.type == uint16 || image.type == int16 || image.type == float32;
  const bool is_ome = !suits_imagej || image.file_name.find(".ome.tif") != std::string::npos;
  std::string classic = DirectoryChain(image, is_ome ? ome_text(image) : imagej_text(image), false).bytes();
  if (classic.size() + image.values() * pixel_bytes(image.type) <= UINT32_MAX) return classic;
  return DirectoryChain(image, ome_text(image), true).bytes();
}

}  // namespace voxflow
