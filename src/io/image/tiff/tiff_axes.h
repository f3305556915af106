#pragma once

#include <vector>

#include "core/image/image.h"
#include "io/image/tiff/tiff_pages.h"

namespace voxflow {

struct TiffAxis {
  char name = 'Z';  ///< X, Y, Z, T or C. C and T may come twice, as for channels that are each RGB.
  int extent = 1;
  bool reversed = false;

  bool operator==(const TiffAxis&) const = default;
};

/// Slowest first.
using TiffAxes = std::vector<TiffAxis>;

/// Of all axes with that name together.
int extent_of(const TiffAxes& axes, char name);
/// Of all axes together. Refuses more than an axis may have.
int page_count(const TiffAxes& axes);
TiffAxes axes_of(const PageLayout& page);

/// What the values of a stack mean, in the order of storage.
struct TiffOrder {
  TiffAxes across{};  ///< From page to page.
  TiffAxes within{};  ///< On each page.

  int extent(char name) const;
  /// Turns and mirrors X and Y as that value of the Orientation tag says. Returns whether they changed places.
  bool orient(int orientation);
  /// Sets all that follows from the axes.
  void set_shape(ImageLayout& layout) const;
  /// Whether the pages, one after another, are already the voxels of `layout`.
  bool matches(const ImageLayout& layout) const;
  /// Copies the pixels of the page that is so far along `across` to their places among the voxels of `layout`.
  void place(const ImageLayout& layout, int plane, const std::byte* pixels, std::byte* voxels) const;
};

}  // namespace voxflow
