#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace voxflow {

/// A 2D array, row by row from the top.
template <typename Pixel>
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels = std::vector<Pixel>(static_cast<std::size_t>(width) * height);

  Pixel& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  const Pixel& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }
};

using Rgb = std::array<std::uint8_t, 3>;
using Picture = Raster<Rgb>;
/// Indices into a palette.
using Shades = Raster<std::uint8_t>;
using Palette = std::vector<Rgb>;

Rgb mixed(const Rgb& from, const Rgb& to, double share);
Picture coloured(const Shades& shades, const Palette& palette);

Picture resized(const Picture& picture, int width, int height);
Raster<float> resized(const Raster<float>& values, int width, int height);

std::string to_png(const Picture& picture);
/// A PNG as a `data:` address.
std::string to_data_url(const Shades& shades, const Palette& palette);

}  // namespace voxflow
