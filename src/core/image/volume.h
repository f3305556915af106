#pragma once

#include <optional>
#include <vector>

#include "core/geometry/grid.h"
#include "os/large_pages.h"

namespace voxflow {

/// One scalar for each voxel. NaN and Inf count as missing.
struct Volume {
  Grid grid;
  std::vector<float> voxels;
  std::optional<float> padding{};  ///< What a scanner wrote where it measured nothing; missing too.
};

/// Displacements in LPS millimetres on the fixed grid: warped(x) = moving(x + u(x)).
struct Field {
  Grid grid;
  std::array<std::vector<float>, 3> components;
};

inline Field zero_field(const Grid& grid) {
  Field field{grid, {}};
  for (std::vector<float>& component : field.components) component = zeros_on_large_pages(grid.voxels());
  return field;
}

}  // namespace voxflow
