#include "core/image/quantity.h"

#include <algorithm>

namespace voxflow {

std::optional<Quantity> parse_quantity(std::string_view name) {
  const auto* const found = std::ranges::find(quantity_names, name);
  if (name.empty() || found == quantity_names.end()) return std::nullopt;
  return static_cast<Quantity>(found - quantity_names.begin());
}

Mat3 component_axes(Quantity quantity, const Grid& grid) {
  using enum Quantity;
  if (quantity == vector_ras || quantity == tensor_mrtrix) return Mat3::diagonal({-1, -1, 1});
  // The axes of a sheared grid would stretch what they turn.
  const Mat3 axes = polar_factor(grid.direction);
  if (quantity == vector_voxel || quantity == tensor_voxel) return axes;
  // FSL's axes are left-handed, however the voxels are stored.
  if (quantity == vector_fsl || quantity == tensor_fsl)
    return axes * Mat3::diagonal({determinant(axes) > 0 ? -1.0 : 1.0, 1, 1});
  return {};
}

}  // namespace voxflow
