#include "io/image/tiff/tiff_placement.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/files/file_fault.h"
#include "io/image/placement.h"
#include "io/text/text.h"

namespace voxflow {

std::string placement_record(const Grid& grid) {
  if (grid.origin == Vec3() && grid.direction == Mat3{}) return "";
  std::string record = fmt::to_string(fmt::join(grid.size, " "));
  for (const Vec3& vector : {grid.origin, grid.direction[0], grid.direction[1], grid.direction[2], grid.spacing})
    record += fmt::format(" {}", fmt::join(vector.values, " "));
  return record;
}

bool restore_placement(Grid& grid, std::string_view record) {
  const std::vector<double> numbers = to_numbers(record, " ").value_or(std::vector<double>());
  if (numbers.size() != 18) throw FileFault("its {} is damaged", placement_key);
  const auto vector = [&](std::size_t at) { return Vec3(numbers[3 * at], numbers[3 * at + 1], numbers[3 * at + 2]); };
  const Vec3 spacing = vector(5);
  if (vector(0) != Vec3(grid.size[0], grid.size[1], grid.size[2]) ||
      norm(spacing - grid.spacing) > 1e-4 * norm(spacing)) {
    return false;
  }
  grid = place_grid(grid.size, {Mat3{{vector(2), vector(3), vector(4)}} * Mat3::diagonal(spacing), vector(1)});
  return true;
}

}  // namespace voxflow
