#include "report/lettering.h"

#include <stb/stb_truetype.h>

#include <cmath>
#include <stdexcept>

#include "report/assets.h"

namespace voxflow {
namespace {

void stamp_glyph(Picture& picture, double x, double y, const Shades& atlas, const stbtt_bakedchar& glyph,
                 const Rgb& colour) {
  const auto left = static_cast<int>(std::lround(x + glyph.xoff));
  const auto top = static_cast<int>(std::lround(y + glyph.yoff));
  for (int row = std::max(top, 0); row < std::min(top + glyph.y1 - glyph.y0, picture.height); ++row) {
    for (int column = std::max(left, 0); column < std::min(left + glyph.x1 - glyph.x0, picture.width); ++column) {
      Rgb& pixel = picture.at(column, row);
      pixel = mixed(pixel, colour, atlas.at(glyph.x0 + column - left, glyph.y0 + row - top) / 255.0);
    }
  }
}

}  // namespace

void write_on(Picture& picture, int x, int y, std::string_view text, const Pen& pen) {
  constexpr int ascii_count = 128;
  Shades atlas{16 * pen.size, 16 * pen.size};
  std::array<stbtt_bakedchar, ascii_count> glyphs{};
  if (stbtt_BakeFontBitmap(reinterpret_cast<const unsigned char*>(assets::font.data()), 0, static_cast<float>(pen.size),
                           atlas.pixels.data(), atlas.width, atlas.height, 0, ascii_count, glyphs.data()) <= 0)
    throw std::runtime_error("the embedded font cannot be used");
  const auto glyph_of = [&](unsigned char letter) { return glyphs[letter < ascii_count ? letter : '?']; };

  const auto stamp_text = [&](double place, int baseline, const Rgb& colour) {
    for (const char letter : text) place -= pen.anchor * glyph_of(letter).xadvance;
    for (const char letter : text) {
      stamp_glyph(picture, place, baseline, atlas, glyph_of(letter), colour);
      place += glyph_of(letter).xadvance;
    }
  };
  for (int down = -1; pen.outlined && down <= 1; ++down) {
    for (int right = -1; right <= 1; ++right) stamp_text(x + right, y + down, Rgb{});
  }
  stamp_text(x, y, pen.colour);
}

}  // namespace voxflow
