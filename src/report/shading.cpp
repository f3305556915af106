#include "report/shading.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.h"

namespace voxflow {
namespace {

/// Shade 0 is kept for "nothing here", or for a fold. More shades would look the same and swell the page.
constexpr int shade_count = 63;
constexpr int line_shades = 4;
constexpr int grid_picture_pixels = 440;
constexpr int contour_picture_pixels = 320;
constexpr double window_tail = 0.005;

Palette ramp_through(const Rgb& special, const std::vector<Rgb>& stops, int count) {
  Palette palette{special};
  for (int i = 0; i < count; ++i) {
    const double place = static_cast<double>(i * (stops.size() - 1)) / (count - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    palette.push_back(mixed(stops[stop], stops[stop + 1], place - static_cast<double>(stop)));
  }
  return palette;
}

/// `share_of` gives a value's place on the scale, from 0 to 1, or NaN for shade 0.
template <typename Scale>
Shades shades_by(const Raster<float>& values, Scale share_of) {
  Shades shades{values.width, values.height};
  std::ranges::transform(values.pixels, shades.pixels.begin(), [&](float value) {
    const double share = share_of(value);
    return std::isnan(share) ? 0 : 1 + std::lround((shade_count - 1) * std::clamp(share, 0.0, 1.0));
  });
  return shades;
}

/// One layer's values where both volumes have data and the fixed one is above `floor`; all, if that is nowhere.
std::vector<float> shared_values(const std::vector<SliceStack>& stacks, Raster<float> Slice::*layer,
                                 double floor = -INFINITY) {
  std::vector<float> shared;
  std::vector<float> others;
  for (const SliceStack& stack : stacks) {
    for (const Slice& slice : stack.slices) {
      for (std::size_t i = 0; i < slice.fixed.pixels.size(); ++i) {
        const bool is_shared = slice.fixed.pixels[i] > floor && !std::isnan(slice.after.pixels[i]);
        if (const float value = (slice.*layer).pixels[i]; std::isfinite(value))
          (is_shared ? shared : others).push_back(value);
      }
    }
  }
  return shared.empty() ? others : shared;
}

double quantile_of(std::vector<float>& values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

GreyWindow window_of(std::vector<float>& values) {
  for (const double tail : {window_tail, 0.0}) {
    const GreyWindow window{quantile_of(values, tail), quantile_of(values, 1 - tail)};
    if (window.high > window.low) return window;
  }
  return {};
}

/// A layer's own window, and the mean and the standard deviation of what that shows, from 0 to 1.
struct Exposure {
  GreyWindow window;
  double mean = 0;
  double spread = 0;
};

Exposure exposure_of(std::vector<float> values) {
  const GreyWindow window = window_of(values);
  double mean = 0;
  double square = 0;
  for (const float value : values) {
    const double share = std::clamp(window.share(value), 0.0, 1.0);
    mean += share / static_cast<double>(values.size());
    square += share * share / static_cast<double>(values.size());
  }
  return {window, mean, std::sqrt(std::max(square - mean * mean, 0.0))};
}

/// Shows a layer as bright and as varied as the other is, so that overlays have no tint.
GreyWindow matched_window(const Exposure& own, const Exposure& other) {
  if (!(other.spread > 0.01 && own.spread > 0.01)) return own.window;
  const double width = (own.window.high - own.window.low) * own.spread / other.spread;
  const double low = std::lerp(own.window.low, own.window.high, own.mean) - other.mean * width;
  return {low, low + width};
}

Shades all_shades() {
  Shades bar{shade_count, 1};
  for (int i = 0; i < shade_count; ++i) bar.pixels[i] = 1 + i;
  return bar;
}

ColourBar bar_of_lengths(double limit) {
  return {all_shades(), {"0", fmt::format("{:g}", limit / 2), fmt::format("{:g} mm", limit)}};
}

/// Whether the pixel's id differs from that of the next one to the right or below, in a picture of that size.
bool is_contour(const Raster<double>& ids, int x, int y, int width, int height) {
  const auto id_at = [&](int column, int row) {
    return ids.at((2 * std::min(column, width - 1) + 1) * ids.width / (2 * width),
                  (2 * std::min(row, height - 1) + 1) * ids.height / (2 * height));
  };
  return id_at(x, y) != id_at(x + 1, y) || id_at(x, y) != id_at(x, y + 1);
}

/// How much of a pixel is covered by a line at each whole value of `cells`.
double line_cover(const Raster<float>& cells, int x, int y) {
  const double here = cells.at(x, y);
  const double slope = std::hypot(cells.at(x > 0 ? x - 1 : 1, y) - here, cells.at(x, y > 0 ? y - 1 : 1) - here);
  return slope > 0 ? std::clamp(1 - std::abs(here - std::round(here)) / slope, 0.0, 1.0) : 0;
}

}  // namespace

bool has_layer(const std::vector<SliceStack>& stacks, Layer layer) {
  const Slice& slice = stacks[0].slices[0];
  if (layer == Layer::ContoursBefore || layer == Layer::ContoursAfter) return !slice.fixed_labels.pixels.empty();
  return layer != Layer::Confidence || !slice.confidence.pixels.empty();
}

Shades contours(const Slice& slice, Layer layer, int width, int height) {
  const Raster<double>& moving = layer == Layer::ContoursBefore ? slice.labels_before : slice.labels_after;
  Shades lines{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      lines.at(x, y) = (is_contour(slice.fixed_labels, x, y, width, height) ? 1 : 0) +
                       (is_contour(moving, x, y, width, height) ? 2 : 0);
    }
  }
  return lines;
}

const Palette& palette_of(Layer layer) {
  static const Palette greys = ramp_through({0, 0, 0}, {{4, 4, 4}, {255, 255, 255}}, shade_count);
  static const Palette lines = ramp_through({0, 0, 0}, {{64, 52, 20}, {255, 208, 80}}, line_shades);
  static const Palette lengths = ramp_through(
      {0, 0, 0}, {{12, 10, 40}, {84, 28, 128}, {190, 56, 110}, {248, 140, 60}, {252, 246, 180}}, shade_count);
  static const Palette ratios = ramp_through(
      {0, 200, 0}, {{24, 70, 150}, {110, 170, 215}, {246, 246, 246}, {238, 146, 112}, {165, 20, 40}}, shade_count);
  static const Palette errors =
      ramp_through({0, 0, 0}, {{20, 40, 110}, {30, 140, 150}, {240, 220, 70}, {230, 60, 30}}, shade_count);
  static const Palette edges{{0, 0, 0}, {255, 150, 0}, {0, 210, 255}, {255, 255, 130}};
  if (layer == Layer::Confidence) return errors;
  if (layer == Layer::ContoursBefore || layer == Layer::ContoursAfter) return edges;
  if (layer == Layer::GridLines) return lines;
  if (layer == Layer::Deformation) return lengths;
  return layer == Layer::Jacobian ? ratios : greys;
}

Palette palette_over_anatomy(Layer layer) {
  Palette palette = palette_of(layer);
  for (Rgb& colour : palette) colour = mixed(colour, {128, 128, 128}, anatomy_share);
  return palette;
}

double round_number_above(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  for (const double digits : {1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
    if (digits * decade >= value) return digits * decade;
  }
  return 10 * decade;
}

Shading::Shading(const std::vector<SliceStack>& stacks) {
  Exposure fixed;
  Exposure moving;
  side_by_side({[&] { fixed = exposure_of(shared_values(stacks, &Slice::fixed)); },
                [&] { moving = exposure_of(shared_values(stacks, &Slice::after)); }});
  fixed_ = fixed.window;
  moving_ = matched_window(moving, fixed);
  for (const SliceStack& stack : stacks) extent_ = std::max({extent_, stack.width, stack.height});
  grid_step_ = round_number_above(extent_ / 24);
  // In air the field is arbitrary, and would set the scales.
  const double air = std::lerp(fixed_.low, fixed_.high, 0.05);
  std::vector<float> lengths = shared_values(stacks, &Slice::deformation, air);
  deformation_limit_ = round_number_above(std::max(quantile_of(lengths, 1 - window_tail), extent_ / 1000));
  std::vector<float> ratios = shared_values(stacks, &Slice::jacobian, air);
  const double farthest =
      std::max(quantile_of(ratios, 1 - window_tail), 1 / std::max(quantile_of(ratios, window_tail), 0.1));
  for (const double limit : {4.0, 2.0, 1.25}) {
    if (limit >= farthest) jacobian_limit_ = limit;
  }
  if (!has_layer(stacks, Layer::Confidence)) return;
  std::vector<float> errors = shared_values(stacks, &Slice::confidence, air);
  confidence_limit_ = round_number_above(std::max(quantile_of(errors, 1 - window_tail), extent_ / 1e5));
}

// The lines are those of a regular grid on the aligned moving volume, so they bend as the warped picture does.
Shades Shading::grid_lines(const SliceStack& stack, const Slice& slice) const {
  const auto pixels = [&](double length) {
    return std::max(2, static_cast<int>(grid_picture_pixels * length / extent_));
  };
  Shades lines{pixels(stack.width), pixels(stack.height)};
  Raster<float> columns = resized(slice.rightward, lines.width, lines.height);
  Raster<float> rows = resized(slice.downward, lines.width, lines.height);
  for (int y = 0; y < lines.height; ++y) {
    for (int x = 0; x < lines.width; ++x) {
      columns.at(x, y) = (columns.at(x, y) + ((x + 0.5) / lines.width - 0.5) * stack.width) / grid_step_;
      rows.at(x, y) = (rows.at(x, y) + ((y + 0.5) / lines.height - 0.5) * stack.height) / grid_step_;
    }
  }
  for (int y = 0; y < lines.height; ++y) {
    for (int x = 0; x < lines.width; ++x)
      lines.at(x, y) = std::lround(line_shades * std::max(line_cover(columns, x, y), line_cover(rows, x, y)));
  }
  return lines;
}

Shades Shading::shades(const SliceStack& stack, const Slice& slice, Layer layer) const {
  if (layer == Layer::GridLines) return grid_lines(stack, slice);
  if (layer == Layer::ContoursBefore || layer == Layer::ContoursAfter) {
    const auto pixels = [&](double length) {
      return std::max(2, static_cast<int>(contour_picture_pixels * length / extent_));
    };
    return contours(slice, layer, pixels(stack.width), pixels(stack.height));
  }
  if (layer == Layer::Confidence)
    return shades_by(slice.confidence, [&](double error) { return error / confidence_limit_; });
  if (layer == Layer::Deformation)
    return shades_by(slice.deformation, [&](double length) { return length / deformation_limit_; });
  if (layer == Layer::Jacobian) {
    return shades_by(slice.jacobian, [&](double ratio) {
      return ratio > 0 ? 0.5 + 0.5 * std::log(ratio) / std::log(jacobian_limit_) : NAN;
    });
  }
  const GreyWindow window = layer == Layer::Fixed ? fixed_ : moving_;
  const Raster<float>& moving = layer == Layer::Before ? slice.before : slice.after;
  return shades_by(layer == Layer::Fixed ? slice.fixed : moving, [&](double value) { return window.share(value); });
}

ColourBar Shading::deformation_bar() const { return bar_of_lengths(deformation_limit_); }

ColourBar Shading::confidence_bar() const { return bar_of_lengths(confidence_limit_); }

ColourBar Shading::jacobian_bar() const {
  return {all_shades(), {fmt::format("{:g}", 1 / jacobian_limit_), "1", fmt::format("{:g}", jacobian_limit_)}};
}

}  // namespace voxflow
