#include "device/shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/text/text.h"

namespace voxflow {
namespace {

constexpr std::array<std::string_view, 4> schedule_names{"tiles", "direct", "fused", "rows"};

}  // namespace

std::string to_string(Schedule schedule) { return std::string(schedule_names[static_cast<int>(schedule)]); }

std::optional<Schedule> parse_schedule(std::string_view name) {
  const auto* found = std::ranges::find(schedule_names, name);
  if (found == schedule_names.end()) return std::nullopt;
  return static_cast<Schedule>(found - schedule_names.begin());
}

Shape shape_for(const Size3& tile, int lanes, int items) {
  lanes = std::min(lanes, tile[0]);
  Shape shape{tile, {tile[0] / lanes, tile[1], tile[2]}, lanes};
  while (voxel_count(shape.group) > static_cast<std::size_t>(items)) shape = *with_smaller_group(shape);
  return shape;
}

std::optional<Shape> with_smaller_group(Shape shape) {
  // x goes last: neighbouring work-items along it share memory transactions.
  for (const int axis : {2, 1, 0}) {
    if (shape.group[axis] == 1) continue;
    shape.group[axis] /= 2;
    return shape;
  }
  return std::nullopt;
}

std::optional<Shape> with_smaller_tile(Shape shape) {
  // Halving the longest side adds the least halo.
  const Size3 vectors{shape.tile[0] / shape.lanes, shape.tile[1], shape.tile[2]};
  int longest = 2;
  for (const int axis : {1, 0}) {
    if (vectors[axis] > vectors[longest]) longest = axis;
  }
  if (vectors[longest] == 1) return std::nullopt;
  shape.tile[longest] /= 2;
  shape.group[longest] = std::min(shape.group[longest], vectors[longest] / 2);
  return shape;
}

std::string to_string(const Size3& size) { return fmt::format("{}x{}x{}", size[0], size[1], size[2]); }

std::optional<Size3> parse_sides(std::string_view text) {
  const std::vector<std::string_view> sides = split(text, 'x');
  if (sides.size() != 3) return std::nullopt;
  Size3 tile;
  for (int axis = 0; axis < 3; ++axis) {
    const unsigned side = parse_number<unsigned>(sides[axis]).value_or(0);
    if (side == 0 || side > (axis == 0 ? 256 : 64)) return std::nullopt;
    tile[axis] = static_cast<int>(side);
  }
  return tile;
}

std::optional<Size3> parse_tile(std::string_view text) {
  const std::optional<Size3> tile = parse_sides(text);
  const auto is_power_of_two = [](int side) { return std::has_single_bit(static_cast<unsigned>(side)); };
  return tile && std::ranges::all_of(*tile, is_power_of_two) ? tile : std::nullopt;
}

}  // namespace voxflow
