#include "report/raster.h"

#include <png.h>
#include <stb/stb_image_resize.h>

extern "C" {
#include <b64/cencode.h>
}

#include <algorithm>
#include <cmath>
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
  std::string text(2 * bytes.size() + 8, '\0');
  base64_encodestate state;
  base64_init_encodestate(&state);
  const int length = base64_encode_block(bytes.data(), static_cast<int>(bytes.size()), text.data(), &state);
  text.resize(length + base64_encode_blockend(text.data() + length, &state));
  std::erase(text, '\n');
  return text;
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
  if (stbir_resize_uint8(reinterpret_cast<const std::uint8_t*>(picture.pixels.data()), picture.width, picture.height, 0,
                         reinterpret_cast<std::uint8_t*>(result.pixels.data()), width, height, 0, 3) == 0)
    throw std::bad_alloc();
  return result;
}

Raster<float> resized(const Raster<float>& values, int width, int height) {
  Raster<float> result{width, height};
  if (stbir_resize_float(values.pixels.data(), values.width, values.height, 0, result.pixels.data(), width, height, 0,
                         1) == 0)
    throw std::bad_alloc();
  return result;
}

std::string to_png(const Picture& picture) { return encode_png(picture, PNG_FORMAT_RGB, {}); }

std::string to_data_url(const Shades& shades, const Palette& palette) {
  return "data:image/png;base64," + encode_base64(encode_png(shades, PNG_FORMAT_RGB_COLORMAP, palette));
}

}  // namespace voxflow
