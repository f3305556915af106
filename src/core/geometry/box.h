#pragma once

#include "core/geometry/grid.h"
#include "core/image/pixels.h"

namespace voxflow {

/// A block of a grid's voxels.
struct Box {
  Size3 first{0, 0, 0};
  Size3 size{1, 1, 1};

  bool operator==(const Box&) const = default;
  std::size_t voxels() const { return voxel_count(size); }
};

inline Box whole(const Size3& size) { return {{0, 0, 0}, size}; }

/// The voxels from floor(low) − margin to ceil(high) + margin that a grid of this size has, or else the nearest.
Box box_around(const Vec3& low, const Vec3& high, int margin, const Size3& size);

/// The voxels of `grid` within `margin` of where `map` takes those of `other`.
Box box_covering(const Grid& grid, const Grid& other, int margin, const Affine& map = {});

/// With a margin on both sides, as far as a grid of this size goes.
Box grown(const Box& box, const Size3& margins, const Size3& size);

/// `inner`, counted from the first voxel of `outer`.
Box relative_to(const Box& outer, Box inner);

/// Cut across its longest axis.
std::array<Box, 2> halves(const Box& box);

Grid cropped(const Grid& grid, const Box& box);

/// The part `box` of a dense volume of `size` voxels.
struct BoxView {
  Pixels pixels;
  Size3 size;
  Box box = whole(size);
};

/// As copy_pixels(); both boxes have one size.
std::size_t copy_box(const BoxView& source, const BoxView& target);

}  // namespace voxflow
