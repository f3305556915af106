#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/geometry/grid.h"

namespace voxflow {

/// A block of device memory, freed with its last copy. The default one is a null pointer to kernels.
struct Buffer {
  struct Handle;
  std::shared_ptr<Handle> handle;
  std::size_t bytes = 0;

  explicit operator bool() const { return handle != nullptr; }
};

/// How voxels are stored; arithmetic is in float for both.
enum class Format { Float, Half };

/// Mirrors Layout in cl/include/layout.cl. Strides count elements.
struct Layout {
  /// Rows are whole vectors of the widest kind, and so are tables with an entry for each x.
  static constexpr int row_multiple = 16;

  /// Whether 32-bit offsets reach all of a plane.
  static bool can_hold(const Size3& voxels);
  /// Throws a DeviceError unless they do.
  explicit Layout(const Size3& voxels);
  Layout() : Layout(Size3{1, 1, 1}) {}

  Size3 size;
  std::int32_t row;
  std::int32_t slice;
  std::int32_t plane;
};

/// A view of a buffer as one padded volume for each component.
struct Planes {
  Buffer buffer{};
  Layout layout{};
  int components = 1;
  Format format = Format::Float;

  explicit operator bool() const { return static_cast<bool>(buffer); }
  const Size3& size() const { return layout.size; }
  std::size_t element_bytes() const { return format == Format::Half ? 2 : 4; }
  /// With the padding.
  std::size_t bytes() const { return element_bytes() * components * layout.plane; }

  /// A view of its first components.
  Planes first(int count) const { return {buffer, layout, count, format}; }
};

}  // namespace voxflow
