#pragma once

#include "report/slices.h"

namespace voxflow {

enum class Layer { Fixed, Before, After, GridLines, Deformation, Jacobian, Confidence, ContoursBefore, ContoursAfter };

/// How much of the fixed volume shows through a map. Mirrored in page/report.js.
inline constexpr double anatomy_share = 0.3;

/// Whether the slices have what that layer shows.
bool has_layer(const std::vector<SliceStack>& stacks, Layer layer);

/// The edges of the labels, in a picture of that size: shade 1 for the fixed ones, 2 for the moving ones, 3 for both.
Shades contours(const Slice& slice, Layer layer, int width, int height);

/// A colour scale, with labels for its start, middle and end.
struct ColourBar {
  Shades shades;
  std::array<std::string, 3> labels;
};

/// In the three anatomical layers, black means that the volume has nothing there, and no value is that dark.
const Palette& palette_of(Layer layer);

/// A map's colours as they look over middle grey, for its bar.
Palette palette_over_anatomy(Layer layer);

/// The next number such as 0.2, 3 or 15.
double round_number_above(double value);

/// The values that are shown as black and as white.
struct GreyWindow {
  double low = 0;
  double high = 1;

  double share(double value) const { return (value - low) / (high - low); }
};

/// Turns the values of slices into shades, on scales that all of them share.
class Shading {
 public:
  explicit Shading(const std::vector<SliceStack>& stacks);

  Shades shades(const SliceStack& stack, const Slice& slice, Layer layer) const;
  ColourBar deformation_bar() const;
  ColourBar jacobian_bar() const;
  ColourBar confidence_bar() const;
  /// Between grid lines, in millimetres.
  double grid_step() const { return grid_step_; }

 private:
  Shades grid_lines(const SliceStack& stack, const Slice& slice) const;

  GreyWindow fixed_;
  GreyWindow moving_;
  double extent_ = 0;
  double grid_step_ = 1;
  double deformation_limit_ = 1;
  double jacobian_limit_ = 10;
  double confidence_limit_ = 1;
};

}  // namespace voxflow
