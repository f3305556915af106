#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/geometry/grid.h"

namespace voxflow {

/// How work-items get at their voxels.
enum class Schedule {
  Tiles,   ///< Stencils stage a tile and its halo in __local memory.
  Direct,  ///< Stencils read global memory, through the GPU's caches.
  Fused,   ///< As Direct, but iterations and blurs march along z in one pass each.
  Rows,    ///< One work-item walks whole rows in explicit vectors; for CPUs.
};

std::string to_string(Schedule schedule);
std::optional<Schedule> parse_schedule(std::string_view name);

/// A work-group of `group` work-items serves `tile` voxels, `lanes` at a time along x. All are powers of two, but for
/// the sides of `iterate`.
struct Shape {
  Size3 tile{8, 8, 8};
  Size3 group{8, 8, 4};
  int lanes = 1;
  int registers = 0;  ///< A cap for each work-item, where the driver takes one; fewer let more groups run at once.

  bool operator==(const Shape&) const = default;
};

/// The shape that serves `tile` with the most work-items, up to `items`.
Shape shape_for(const Size3& tile, int lanes, int items = 256);

/// Half the work-items for the same tile, unless there is only one.
std::optional<Shape> with_smaller_group(Shape shape);

/// Half the tile, unless it is a single vector.
std::optional<Shape> with_smaller_tile(Shape shape);

/// How many pieces of this length cover `total`.
inline int pieces(int total, int length) { return (total + length - 1) / length; }

/// For example "8x8x8".
std::string to_string(const Size3& size);

/// Reads that form, up to 256x64x64.
std::optional<Size3> parse_sides(std::string_view text);

/// The same, but nothing unless the sides are powers of two.
std::optional<Size3> parse_tile(std::string_view text);

}  // namespace voxflow
