#include "report/raster.h"

#include <png.h>
#include <zimg.h>

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>
#include <memory>
#include <stdexcept>

namespace voxflow {
namespace {

template <typename Pixel>
std::string encode_png(const Raster<Pixel>& raster, png_uint_32 format, const Palette& palette) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = raster.width;
  image.height = raster.height;
  image.format = format;
  image.colormap_entries = palette.size();
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, raster.pixels.data(), 0, palette.data()) == 0)
    throw std::runtime_error(std::string("cannot encode a PNG: ") + image.message);
  bytes.resize(size);
  return bytes;
}

std::string encode_base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Letters = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  std::string text(Letters(bytes.begin()), Letters(bytes.end()));
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

/// Floats in rows that are aligned as zimg needs them.
struct AlignedPlane {
  static constexpr int lanes = 16;

  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = std::ptrdiff_t{width + lanes - 1} / lanes * lanes;
  std::vector<float, boost::alignment::aligned_allocator<float, lanes * sizeof(float)>> values =
      decltype(values)(stride * height);

  zimg_image_format format() const {
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = width;
    format.height = height;
    format.pixel_type = ZIMG_PIXEL_FLOAT;
    return format;
  }

  template <typename Buffer>
  Buffer as() {
    Buffer buffer{};
    buffer.version = ZIMG_API_VERSION;
    buffer.plane[0] = {values.data(), stride * std::ptrdiff_t{sizeof(float)}, ZIMG_BUFFER_MAX};
    return buffer;
  }
};

/// With zimg's default filter, a cubic that widens when it shrinks.
void resize_plane(AlignedPlane& from, AlignedPlane& to) {
  const std::array formats{from.format(), to.format()};
  const std::unique_ptr<zimg_filter_graph, decltype(&zimg_filter_graph_free)> graph(
      zimg_filter_graph_build(&formats[0], &formats[1], nullptr), zimg_filter_graph_free);
  std::size_t bytes = 0;
  if (graph && zimg_filter_graph_get_tmp_size(graph.get(), &bytes) == ZIMG_ERROR_SUCCESS) {
    AlignedPlane scratch{static_cast<int>(bytes / sizeof(float)) + 1, 1};
    const auto source = from.as<zimg_image_buffer_const>();
    const auto target = to.as<zimg_image_buffer>();
    if (zimg_filter_graph_process(graph.get(), &source, &target, scratch.values.data(), nullptr, nullptr, nullptr,
                                  nullptr) == ZIMG_ERROR_SUCCESS)
      return;
  }
  throw std::runtime_error("cannot resize a picture");
}

}  // namespace

Rgb mixed(const Rgb& from, const Rgb& to, double share) {
  Rgb colour;
  for (int i = 0; i < 3; ++i) colour[i] = std::lround(from[i] + share * (to[i] - from[i]));
  return colour;
}

Picture coloured(const Shades& shades, const Palette& palette) {
  Picture picture{shades.width, shades.height};
  std::ranges::transform(shades.pixels, picture.pixels.begin(), [&](std::uint8_t shade) { return palette[shade]; });
  return picture;
}

Picture resized(const Picture& picture, int width, int height) {
  Picture result{width, height};
  Raster<float> channel{picture.width, picture.height};
  for (int i = 0; i < 3; ++i) {
    std::ranges::transform(picture.pixels, channel.pixels.begin(), [&](const Rgb& colour) { return colour[i]; });
    const std::vector<float> values = resized(channel, width, height).pixels;
    for (std::size_t at = 0; at < values.size(); ++at)
      result.pixels[at][i] = std::lround(std::clamp(values[at], 0.0F, 255.0F));
  }
  return result;
}

Raster<float> resized(const Raster<float>& values, int width, int height) {
  AlignedPlane from{values.width, values.height};
  for (int y = 0; y < from.height; ++y) std::copy_n(&values.at(0, y), from.width, &from.values[y * from.stride]);
  AlignedPlane to{width, height};
  resize_plane(from, to);
  Raster<float> result{width, height};
  for (int y = 0; y < height; ++y) std::copy_n(&to.values[y * to.stride], width, &result.at(0, y));
  return result;
}

std::string to_png(const Picture& picture) { return encode_png(picture, PNG_FORMAT_RGB, {}); }

std::string to_data_url(const Shades& shades, const Palette& palette) {
  return "data:image/png;base64," + encode_base64(encode_png(shades, PNG_FORMAT_RGB_COLORMAP, palette));
}

}  // namespace voxflow
