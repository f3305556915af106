#include "io/image/tiff/tiff_axes.h"

#include <cstring>

#include "io/image/image.h"

namespace voxflow {
namespace {

/// Where a stored axis leads among the voxels, in bytes.
struct AxisStride {
  int extent = 1;
  std::ptrdiff_t stride = 0;
};

struct Destinations {
  std::ptrdiff_t first = 0;  ///< Of the first stored value.
  std::vector<AxisStride> axes{};
};

Destinations destinations_of(const TiffOrder& order, const ImageLayout& layout) {
  TiffAxes all = order.across;
  all.insert(all.end(), order.within.begin(), order.within.end());
  Destinations result{.axes = std::vector<AxisStride>(all.size())};
  auto stride = static_cast<std::ptrdiff_t>(pixel_bytes(layout.type));
  for (const char name : std::string_view(layout.interleaved ? "CXYZT" : "XYZTC")) {
    for (std::size_t at = all.size(); at-- > 0;) {
      if (all[at].name != name) continue;
      result.axes[at] = {all[at].extent, all[at].reversed ? -stride : stride};
      if (all[at].reversed) result.first += (all[at].extent - 1) * stride;
      stride *= all[at].extent;
    }
  }
  return result;
}

/// Takes off the last axes, as long as their values stay neighbours. Returns the bytes that they span.
std::ptrdiff_t take_run(std::span<const AxisStride>& axes, PixelType type) {
  auto run = static_cast<std::ptrdiff_t>(pixel_bytes(type));
  for (; !axes.empty() && (axes.back().stride == run || axes.back().extent == 1); axes = axes.first(axes.size() - 1))
    run *= axes.back().extent;
  return run;
}

template <typename Visit>
void visit_destinations(std::span<const AxisStride> axes, std::byte* first, const Visit& visit) {
  if (axes.empty()) return visit(first);
  for (int index = 0; index < axes[0].extent; ++index)
    visit_destinations(axes.subspan(1), first + index * axes[0].stride, visit);
}

}  // namespace

int extent_of(const TiffAxes& axes, char name) {
  int extent = 1;
  for (const TiffAxis& axis : axes) {
    if (axis.name == name) extent = checked_extent(1.0 * extent * axis.extent);
  }
  return extent;
}

int page_count(const TiffAxes& axes) {
  int count = 1;
  for (const TiffAxis& axis : axes) count = checked_extent(1.0 * count * axis.extent);
  return count;
}

TiffAxes axes_of(const PageLayout& page) {
  TiffAxes axes{{'Y', page.height}, {'X', page.width}};
  if (page.samples > 1) axes.insert(page.planar ? axes.begin() : axes.end(), {'C', page.samples});
  return axes;
}

int TiffOrder::extent(char name) const {
  return checked_extent(1.0 * extent_of(across, name) * extent_of(within, name));
}

bool TiffOrder::orient(int orientation) {
  // Codes 1 to 4 put the first pixel in each corner, clockwise from the top left. So do 5 to 8, with columns for rows.
  const bool transposed = orientation > 4;
  const int corner = (orientation - 1) % 4;
  for (TiffAxes* axes : {&across, &within}) {
    for (TiffAxis& axis : *axes) {
      if (axis.name != 'X' && axis.name != 'Y') continue;
      if (transposed) axis.name = axis.name == 'X' ? 'Y' : 'X';
      axis.reversed = axis.name == 'X' ? corner == 1 || corner == 2 : corner >= 2;
    }
  }
  return transposed;
}

void TiffOrder::set_shape(ImageLayout& layout) const {
  layout.grid.size = {extent('X'), extent('Y'), extent('Z')};
  layout.frames = extent('T');
  layout.channels = extent('C');
  layout.interleaved = extent_of(across, 'C') == 1;
}

bool TiffOrder::matches(const ImageLayout& layout) const {
  const Destinations destinations = destinations_of(*this, layout);
  std::span axes = destinations.axes;
  take_run(axes, layout.type);
  return axes.empty();
}

void TiffOrder::place(const ImageLayout& layout, int plane, const std::byte* pixels, std::byte* voxels) const {
  const Destinations destinations = destinations_of(*this, layout);
  std::ptrdiff_t first = destinations.first;
  for (std::size_t at = across.size(); at-- > 0; plane /= across[at].extent)
    first += plane % across[at].extent * destinations.axes[at].stride;
  std::span on_page = std::span(destinations.axes).subspan(across.size());
  const std::ptrdiff_t run = take_run(on_page, layout.type);
  visit_destinations(on_page, voxels + first, [&](std::byte* destination) {
    std::memcpy(destination, pixels, run);
    pixels += run;
  });
}

}  // namespace voxflow
