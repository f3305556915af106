#include "io/image/from_memory.h"

#include <algorithm>
#include <cmath>

#include "core/image/float_range.h"
#include "io/files/file_fault.h"
#include "io/image/padding.h"
#include "io/image/placement.h"

namespace voxflow {
Grid grid_from(const Size3& size, const std::array<double, 3>& spacing, const std::array<double, 3>& origin,
               const std::array<double, 9>& direction) {
  Grid grid{size};
  grid.spacing.values = spacing;
  grid.origin.values = origin;
  for (int entry = 0; entry < 9; ++entry) grid.direction[entry / 3][entry % 3] = direction[entry];
  return grid;
}

Grid checked_grid(const Grid& grid, const std::string& name) {
  if (std::ranges::min(grid.size) < 1) throw DataError(name, "it has no voxels");
  if (!std::ranges::all_of(grid.spacing.values, [](double spacing) { return spacing > 0; }))
    throw DataError(name, "its spacing must be positive");
  return naming_file(name, [&] { return place_grid(grid.size, grid.index_to_world()); });
}

Volume checked_volume(Volume volume, const std::string& name) {
  volume.grid = checked_grid(volume.grid, name);
  if (!volume.padding) volume.padding = find_padding(volume.voxels(), std::nullopt);
  return volume;
}

Volume checked_as_volume(const Image& image, const std::string& name) {
  if (const std::optional<std::string> fault = float_fault(image.volume(), image.grid.voxels()))
    throw DataError(name, *fault);
  return checked_volume(Volume(image), name);
}

Image with_padding(Image image) {
  image.padding = find_padding(image, std::nullopt);
  return image;
}

Field checked_field(Field field, const std::string& name) {
  field.grid = checked_grid(field.grid, name);
  for (const std::span<const float> component : field.components()) {
    if (!std::ranges::all_of(component, [](float value) { return std::isfinite(value); }))
      throw DataError(name, "it has displacements that are not finite");
  }
  return field;
}

}  // namespace voxflow
