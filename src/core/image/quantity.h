#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/geometry/grid.h"

namespace voxflow {

/// What the several values of a voxel are. docs/apply.md explains each.
enum class Quantity {
  unstated,
  scalars,
  vector_lps,
  vector_ras,
  vector_voxel,
  vector_fsl,
  tensor_lps,
  tensor_voxel,
  tensor_fsl,
  tensor_mrtrix
};

/// In the order of `Quantity`.
inline constexpr auto quantity_names =
    std::to_array<std::string_view>({"", "scalars", "vector-lps", "vector-ras", "vector-voxel", "vector-fsl",
                                     "tensor-lps", "tensor-voxel", "tensor-fsl", "tensor-mrtrix"});

inline std::string_view name_of(Quantity quantity) { return quantity_names[static_cast<int>(quantity)]; }

std::optional<Quantity> parse_quantity(std::string_view name);

/// Whether it has a direction, and so turns with the tissue.
inline bool is_directed(Quantity quantity) { return quantity >= Quantity::vector_lps; }
inline bool is_tensor(Quantity quantity) { return quantity >= Quantity::tensor_lps; }

/// Column i is the LPS direction along which component i counts, in an image on `grid`.
Mat3 component_axes(Quantity quantity, const Grid& grid);

}  // namespace voxflow
