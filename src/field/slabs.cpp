#include "field/slabs.h"

#include <algorithm>

namespace voxflow {
namespace {

Grid slab_grid(Grid grid, int first, int end) {
  grid.origin = grid.index_to_world()(Vec3(0, 0, first));
  grid.size[2] = end - first;
  return grid;
}

/// If even the thinnest does not fit, the allocation says so.
int slab_thickness(const Device& device, const Grid& grid, int reach, int planes) {
  constexpr std::size_t most_plane_bytes = 64 << 20;
  const std::size_t room = std::min(device.free_bytes() / (planes + 1), device.info().largest_buffer_bytes / 6);
  const auto plane_bytes = [&](int kept) {
    const Size3 size = canonical(slab_grid(grid, 0, std::min(kept + 2 * reach, grid.size[2]))).size;
    return sizeof(float) * Layout(size).plane;
  };
  const std::size_t slice_bytes = sizeof(float) * grid.size[0] * grid.size[1];
  int kept = std::min<std::size_t>(grid.size[2], most_plane_bytes / slice_bytes + std::size_t{4} * reach);
  while (kept > 1 && plane_bytes(kept) > room) kept = pieces(kept, 2);
  return kept;
}

}  // namespace

Components measure_in_slabs(Device& device, const Field& field, int reach, int planes,
                            const std::function<Components(const Field&)>& measure) {
  const int slices = field.grid.size[2];
  const int thickness = slab_thickness(device, field.grid, reach, planes);
  if (thickness == slices) return measure(field);
  const auto slice = static_cast<std::ptrdiff_t>(field.grid.voxels() / slices);
  Components whole;
  Field slab;
  for (int start = 0; start < slices; start += thickness) {
    const int stop = std::min(start + thickness, slices);
    const int first = std::max(start - reach, 0);
    const int end = std::min(stop + reach, slices);
    slab.grid = slab_grid(field.grid, first, end);
    for (int axis = 0; axis < 3; ++axis) {
      const auto values = field.components[axis].begin();
      slab.components[axis].assign(values + first * slice, values + end * slice);
    }
    const Components part = measure(slab);
    while (whole.size() < part.size()) whole.push_back(room_on_large_pages(field.grid.voxels()));
    for (std::size_t component = 0; component < part.size(); ++component) {
      const auto values = part[component].begin();
      whole[component].insert(whole[component].end(), values + (start - first) * slice,
                              values + (stop - first) * slice);
    }
  }
  return whole;
}

}  // namespace voxflow
