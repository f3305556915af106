#include "report/lettering.h"

#include <freetype/freetype.h>

#include <cmath>
#include <memory>
#include <stdexcept>

#include "core/text/text.h"
#include "report/assets.h"

namespace voxflow {
namespace {

struct Glyph {
  Shades cover;
  double left = 0;  ///< From the start of the text.
  int top = 0;      ///< From the baseline, downwards.
};

struct TextLine {
  std::vector<Glyph> glyphs;
  double width = 0;
};

void require_font(FT_Error error) {
  if (error != 0) throw std::runtime_error("the embedded font cannot be used");
}

TextLine typeset(std::string_view text, int height) {
  constexpr int steps_per_pixel = 64;
  FT_Library library = nullptr;
  require_font(FT_Init_FreeType(&library));
  const std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> closes_the_face_too(library, FT_Done_FreeType);
  FT_Face face = nullptr;
  require_font(FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(assets::font.data()),
                                  static_cast<FT_Long>(assets::font.size()), 0, &face));
  FT_Size_RequestRec size{FT_SIZE_REQUEST_TYPE_REAL_DIM, 0, FT_Long{height} * steps_per_pixel, 0, 0};
  require_font(FT_Request_Size(face, &size));

  TextLine line;
  for (const unsigned char letter : text) {
    require_font(FT_Load_Char(face, letter < 128 ? letter : '?', FT_LOAD_RENDER | FT_LOAD_NO_HINTING));
    const FT_Bitmap& bitmap = face->glyph->bitmap;
    Shades cover{static_cast<int>(bitmap.width), static_cast<int>(bitmap.rows)};
    for (int y = 0; y < cover.height; ++y) {
      for (int x = 0; x < cover.width; ++x) cover.at(x, y) = bitmap.buffer[y * bitmap.pitch + x];
    }
    line.glyphs.push_back({std::move(cover), line.width + face->glyph->bitmap_left, -face->glyph->bitmap_top});
    line.width += static_cast<double>(face->glyph->advance.x) / steps_per_pixel;
  }
  return line;
}

void stamp_glyph(Picture& picture, int left, int top, const Shades& cover, const Rgb& colour) {
  for (int row = std::max(top, 0); row < std::min(top + cover.height, picture.height); ++row) {
    for (int column = std::max(left, 0); column < std::min(left + cover.width, picture.width); ++column) {
      Rgb& pixel = picture.at(column, row);
      pixel = mixed(pixel, colour, cover.at(column - left, row - top) / 255.0);
    }
  }
}

}  // namespace

void write_on(Picture& picture, int x, int y, std::string_view text, const Pen& pen) {
  const TextLine line = typeset(text, pen.size);
  const auto stamp_text = [&](int place, int baseline, const Rgb& colour) {
    for (const Glyph& glyph : line.glyphs) {
      const auto left = static_cast<int>(std::lround(place - pen.anchor * line.width + glyph.left));
      stamp_glyph(picture, left, baseline + glyph.top, glyph.cover, colour);
    }
  };
  for (int down = -1; pen.outlined && down <= 1; ++down) {
    for (int right = -1; right <= 1; ++right) stamp_text(x + right, y + down, Rgb{});
  }
  stamp_text(x, y, pen.colour);
}

std::vector<std::string> wrapped_lines(std::string_view text, int width, const Pen& pen) {
  const double blank = typeset(" ", pen.size).width;
  std::vector<std::string> lines;
  double used = INFINITY;
  for (const std::string_view word : split(text, ' ')) {
    const double length = typeset(word, pen.size).width;
    used += blank + length;
    if (used <= width) {
      lines.back().append(" ").append(word);
    } else {
      lines.emplace_back(word);
      used = length;
    }
  }
  return lines;
}

}  // namespace voxflow
