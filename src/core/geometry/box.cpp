#include "core/geometry/box.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/parallel.h"

namespace voxflow {

Box box_around(const Vec3& low, const Vec3& high, int margin, const Size3& size) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto voxel = [&](double index) { return static_cast<int>(std::clamp(index, 0.0, size[axis] - 1.0)); };
    box.first[axis] = voxel(std::floor(low[axis]) - margin);
    box.size[axis] = std::max(voxel(std::ceil(high[axis]) + margin) - box.first[axis], 0) + 1;
  }
  return box;
}

Box box_covering(const Grid& grid, const Grid& other, int margin, const Affine& map) {
  const Affine to_index = grid.world_to_index() * map * other.index_to_world();
  // A voxel that is met but for rounding does not bring in its neighbour.
  const Vec3 rounding(1e-3, 1e-3, 1e-3);
  Vec3 low = to_index.offset + rounding;
  Vec3 high = to_index.offset - rounding;
  for (int axis = 0; axis < 3; ++axis) {
    for (int along = 0; along < 3; ++along) {
      const double span = to_index.linear[axis][along] * (other.size[along] - 1);
      (span < 0 ? low : high)[axis] += span;
    }
  }
  return box_around(low, high, margin, grid.size);
}

Box grown(const Box& box, const Size3& margins, const Size3& size) {
  Box wider;
  for (int axis = 0; axis < 3; ++axis) {
    wider.first[axis] = std::max(box.first[axis] - margins[axis], 0);
    wider.size[axis] = std::min(box.first[axis] + box.size[axis] + margins[axis], size[axis]) - wider.first[axis];
  }
  return wider;
}

Box relative_to(const Box& outer, Box inner) {
  for (int axis = 0; axis < 3; ++axis) inner.first[axis] -= outer.first[axis];
  return inner;
}

std::array<Box, 2> halves(const Box& box) {
  // Among equals the slowest axis, which keeps rows whole.
  const auto axis = std::max_element(box.size.rbegin(), box.size.rend()).base() - box.size.begin() - 1;
  std::array<Box, 2> parts{box, box};
  parts[0].size[axis] /= 2;
  parts[1].first[axis] += parts[0].size[axis];
  parts[1].size[axis] -= parts[0].size[axis];
  return parts;
}

Grid cropped(const Grid& grid, const Box& box) {
  return {box.size, grid.spacing, grid.index_to_world()(Vec3(box.first[0], box.first[1], box.first[2])), grid.direction,
          grid.form_codes};
}

std::size_t copy_box(const BoxView& source, const BoxView& target) {
  const auto row = [](const BoxView& view, std::size_t y, std::size_t z) {
    const Size3& first = view.box.first;
    return view.pixels.from(((z + first[2]) * view.size[1] + y + first[1]) * view.size[0] + first[0]);
  };
  const Size3& size = source.box.size;
  constexpr std::size_t voxels_worth_a_thread = 1 << 22;
  const std::size_t shares = source.box.voxels() / voxels_worth_a_thread + 1;
  std::atomic<std::size_t> misfits = 0;
  parallel_for(shares, [&](std::size_t share) {
    std::size_t own_misfits = 0;
    for (std::size_t z = size[2] * share / shares; z < size[2] * (share + 1) / shares; ++z) {
      for (int y = 0; y < size[1]; ++y) own_misfits += copy_pixels(row(source, y, z), row(target, y, z), size[0]);
    }
    misfits += own_misfits;
  });
  return misfits;
}

}  // namespace voxflow
