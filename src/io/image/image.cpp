#include "io/image/image.h"

#include <algorithm>
#include <cmath>

#include "io/files/file_fault.h"

namespace voxflow {
namespace {

constexpr int max_extent = 1'000'000;
constexpr double max_values = 8192.0 * 8192 * 8192;

}  // namespace

std::size_t ImageHeader::bytes() const {
  const auto& [x, y, z] = grid.size;
  const double claimed = 1.0 * x * y * z * frames * channels;
  if (claimed > max_values) {
    throw FileFault("its header claims {} x {} x {} voxels, {:.3g} values in all; the limit is {:.3g} (8192^3)", x, y,
                    z, claimed, max_values);
  }
  return values() * pixel_bytes(type);
}

int checked_extent(double extent) {
  if (!(extent >= 1 && extent <= max_extent) || extent != std::floor(extent)) {
    throw FileFault("its header claims {} voxels along an axis; the limits are 1 and {}", extent, max_extent);
  }
  return static_cast<int>(extent);
}

Quantity itk_vector_quantity(const ImageLayout& layout) {
  const bool fits_space = layout.channels == 3 || (layout.channels == 2 && layout.grid.size[2] == 1);
  return fits_space && !is_integer(layout.type) ? Quantity::vector_lps : Quantity::scalars;
}

Quantity written_quantity(const ImageLayout& layout) {
  if (layout.tensor_rows != TensorRows::none && !is_tensor(layout.quantity)) return Quantity::tensor_lps;
  const bool is_plain_anyway = layout.quantity == Quantity::scalars && itk_vector_quantity(layout) == Quantity::scalars;
  return is_plain_anyway ? Quantity::unstated : layout.quantity;
}

void require_finite(const Field& field) {
  for (const std::span<const float> component : field.components()) {
    if (!std::ranges::all_of(component, [](float value) { return std::isfinite(value); })) {
      throw FileFault("holds displacements that are NaN or infinite");
    }
  }
}

}  // namespace voxflow
