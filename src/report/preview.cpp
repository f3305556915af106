#include "report/preview.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "report/lettering.h"
#include "report/shading.h"
#include "report/verdict.h"

namespace voxflow {
namespace {

constexpr int sheet_width = 1200;
constexpr int sheet_margin = 16;
constexpr int tile_gap = 3;
constexpr int least_view_height = 48;
constexpr int most_view_height = 380;
constexpr int banner_height = 64;
constexpr int reason_height = 20;
constexpr int heading_height = 32;
constexpr int legend_height = 38;
constexpr int checker_side = 30;
constexpr Rgb paper{255, 255, 255};
constexpr Rgb dark_ink{27, 36, 48};
constexpr Rgb pale_ink{90, 102, 118};
constexpr Pen reason_pen{16, dark_ink};

Picture plain_picture(int width, int height, const Rgb& colour) {
  Picture picture{width, height};
  std::ranges::fill(picture.pixels, colour);
  return picture;
}

void paste(Picture& target, int left, int top, const Picture& source) {
  for (int y = 0; y < source.height; ++y) std::copy_n(&source.at(0, y), source.width, &target.at(left, top + y));
}

/// The views of a stack's middle slice, in the colours of page/report.js.
class SliceViews {
 public:
  SliceViews(const SliceStack& stack, const Shading& shading, double pixels_per_mm)
      : stack_(stack),
        shading_(shading),
        width_(std::max(1, static_cast<int>(stack.width * pixels_per_mm))),
        height_(std::max(1, static_cast<int>(stack.height * pixels_per_mm))) {}

  Picture map(Layer layer) const { return resized(unscaled(layer), width_, height_); }

  Picture map_over_anatomy(Layer layer) const {
    Picture picture = unscaled(layer);
    std::ranges::transform(picture.pixels, unscaled(Layer::Fixed).pixels, picture.pixels.begin(),
                           [](const Rgb& colour, const Rgb& grey) { return mixed(colour, grey, anatomy_share); });
    return resized(picture, width_, height_);
  }

  Picture with_contours(Picture picture, Layer layer) const {
    std::ranges::transform(
        picture.pixels, contours(middle(), layer, width_, height_).pixels, picture.pixels.begin(),
        [&](const Rgb& under, std::uint8_t shade) { return shade > 0 ? palette_of(layer)[shade] : under; });
    return picture;
  }

  Picture overlay(Layer moving_layer) const {
    Picture picture = unscaled(Layer::Fixed);
    std::ranges::transform(picture.pixels, unscaled(moving_layer).pixels, picture.pixels.begin(),
                           [](const Rgb& fixed, const Rgb& moving) {
                             if (fixed[0] > 0 && moving[0] > 0) return Rgb{fixed[0], moving[0], fixed[0]};
                             return mixed({}, {89, 115, 178}, (fixed[0] + moving[0]) / 255.0);
                           });
    return resized(picture, width_, height_);
  }

  Picture checkerboard(Layer moving_layer) const {
    Picture picture = map(Layer::Fixed);
    const Picture moving = map(moving_layer);
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        if ((x / checker_side + y / checker_side) % 2 == 1) picture.at(x, y) = moving.at(x, y);
      }
    }
    return picture;
  }

  Picture grid() const {
    Picture picture = map(Layer::GridLines);
    std::ranges::transform(picture.pixels, map(Layer::After).pixels, picture.pixels.begin(),
                           [](const Rgb& line, const Rgb& grey) { return mixed(line, paper, 0.7 * grey[0] / 255); });
    return picture;
  }

 private:
  const Slice& middle() const { return stack_.slices[stack_.slices.size() / 2]; }
  Picture unscaled(Layer layer) const { return coloured(shading_.shades(stack_, middle(), layer), palette_of(layer)); }

  const SliceStack& stack_;
  const Shading& shading_;
  int width_;
  int height_;
};

/// A view centred on black, with the letters of its edges.
Picture lettered_tile(const Picture& view, int width, int height, const std::array<std::string, 4>& letters) {
  Picture tile{width, height};
  paste(tile, (width - view.width) / 2, (height - view.height) / 2, view);
  write_on(tile, 3, height / 2 + 4, letters[0], {14, paper, 0, true});
  write_on(tile, width - 4, height / 2 + 4, letters[1], {14, paper, 1, true});
  write_on(tile, width / 2, 12, letters[2], {14, paper, 0.5, true});
  write_on(tile, width / 2, height - 4, letters[3], {14, paper, 0.5, true});
  return tile;
}

/// One view of all stacks, side by side and at one scale.
template <typename View>
Picture strip_of(const std::vector<SliceStack>& stacks, const Shading& shading, int width, View view) {
  double total = 0;
  double tallest = 0;
  for (const SliceStack& stack : stacks) {
    total += stack.width;
    tallest = std::max(tallest, stack.height);
  }
  // Leaves a pixel for each stack, however thin it is.
  const double room = (width - static_cast<int>(stacks.size()) * (tile_gap + 1) + tile_gap) / total;
  const double scale = std::min(room, most_view_height / tallest);
  Picture strip = plain_picture(width, std::max(static_cast<int>(tallest * scale), least_view_height), paper);
  int left = 0;
  for (const SliceStack& stack : stacks) {
    const int tile_width = std::max(1, static_cast<int>(stack.width * room));
    paste(strip, left, 0,
          lettered_tile(view(SliceViews(stack, shading, scale)), tile_width, strip.height, stack.letters));
    left += tile_width + tile_gap;
  }
  return strip;
}

int panel_width(int columns) { return (sheet_width - sheet_margin) / columns - sheet_margin; }

int panel_left(int column, int columns) { return sheet_margin + column * (panel_width(columns) + sheet_margin); }

void draw_panel(Picture& sheet, int left, int top, const Picture& strip, const char* heading, const std::string& note) {
  write_on(sheet, left, top - 8, heading, {18, dark_ink});
  write_on(sheet, left + strip.width, top - 8, note, {14, pale_ink, 1});
  paste(sheet, left, top, strip);
}

Picture banner_of(const Verdict& verdict) {
  constexpr std::array<Rgb, 3> inks{{{20, 112, 60}, {147, 91, 0}, {179, 32, 31}}};
  const auto ink_of = [&](Grade grade) { return inks[static_cast<int>(grade)]; };
  std::vector<std::string> lines;
  for (const std::string& reason : verdict.reasons)
    std::ranges::move(wrapped_lines(reason, panel_width(1), reason_pen), std::back_inserter(lines));
  Picture sheet = plain_picture(sheet_width, banner_height + reason_height * static_cast<int>(lines.size()),
                                mixed(paper, ink_of(verdict.grade), 0.1));
  for (int row = 0; const std::string& line : lines)
    write_on(sheet, sheet_margin, banner_height + 10 + reason_height * row++, line, reason_pen);
  write_on(sheet, sheet_margin, 42, verdict.headline, {30, ink_of(verdict.grade)});
  int left = panel_left(1, 2);
  for (const JudgedMeasure& measure : verdict.measures) {
    write_on(sheet, left, 26, measure.name, {14, pale_ink});
    write_on(sheet, left, 48, measure.value, {20, measure.grade == Grade::Good ? dark_ink : ink_of(measure.grade)});
    left += panel_width(2) / static_cast<int>(verdict.measures.size());
  }
  return sheet;
}

/// Under the panel whose strip ends at `bottom`.
void draw_bar(Picture& sheet, int left, int bottom, int width, const ColourBar& bar, Layer layer) {
  const int top = bottom + 5;
  paste(sheet, left, top, resized(coloured(bar.shades, palette_over_anatomy(layer)), width, 10));
  for (int i = 0; i < 3; ++i) write_on(sheet, left + i * width / 2, top + 24, bar.labels[i], {14, pale_ink, i / 2.0});
}

}  // namespace

Picture draw_preview(const RunReport& report, const std::vector<SliceStack>& stacks) {
  const Shading shading(stacks);
  const bool is_checkered = contrasts_differ(report);
  const bool has_labels = has_layer(stacks, Layer::ContoursAfter);
  const int columns = has_layer(stacks, Layer::Confidence) ? 4 : 3;
  const auto comparison = [&](Layer layer, Layer lines) {
    return strip_of(stacks, shading, panel_width(2), [&](const SliceViews& views) {
      const Picture picture = is_checkered ? views.checkerboard(layer) : views.overlay(layer);
      return has_labels ? views.with_contours(picture, lines) : picture;
    });
  };
  const Picture banner = banner_of(judge_run(report));
  const Picture before = comparison(Layer::Before, Layer::ContoursBefore);
  const Picture grid = strip_of(stacks, shading, panel_width(columns), std::mem_fn(&SliceViews::grid));

  const int upper = banner.height + heading_height;
  const int lower = upper + before.height + heading_height;
  Picture sheet = plain_picture(sheet_width, lower + grid.height + legend_height, paper);
  paste(sheet, 0, 0, banner);
  draw_panel(sheet, panel_left(0, 2), upper, before, "Before",
             is_checkered ? "the squares show fixed and moving in turn"
                          : "magenta: fixed    green: moving    blue: no overlap");
  draw_panel(sheet, panel_left(1, 2), upper, comparison(Layer::After, Layer::ContoursAfter), "After",
             std::string(is_checkered ? "edges should run through them" : "grey: the volumes agree") +
                 (has_labels ? "    labels: fixed orange, moving cyan" : ""));
  draw_panel(sheet, panel_left(0, columns), lower, grid, "Deformed grid",
             fmt::format("{:g} mm squares", shading.grid_step()));
  const auto draw_map = [&](int column, Layer layer, const ColourBar& bar, const char* heading, const char* note) {
    const Picture strip =
        strip_of(stacks, shading, grid.width, [&](const SliceViews& views) { return views.map_over_anatomy(layer); });
    draw_panel(sheet, panel_left(column, columns), lower, strip, heading, note);
    draw_bar(sheet, panel_left(column, columns), lower + strip.height, strip.width, bar, layer);
  };
  draw_map(1, Layer::Deformation, shading.deformation_bar(), "Magnitude", "without the alignment");
  draw_map(2, Layer::Jacobian, shading.jacobian_bar(), "Jacobian",
           report.summary.least_jacobian > 0 ? "above 1: larger in moving" : "green: folded");
  if (columns == 4) draw_map(3, Layer::Confidence, shading.confidence_bar(), "Expected error", "");
  return sheet;
}

}  // namespace voxflow
