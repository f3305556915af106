#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/grid.h"
#include "io/bytes.h"

namespace voxflow {

enum class PixelType { uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64 };

/// Calls `visitor` with a zero of the C++ type.
template <typename Visitor>
auto visit_pixel_type(PixelType type, Visitor visitor) {
  // clang-format off
  switch (type) {
    case PixelType::uint8: return visitor(std::uint8_t{});
    case PixelType::int8: return visitor(std::int8_t{});
    case PixelType::uint16: return visitor(std::uint16_t{});
    case PixelType::int16: return visitor(std::int16_t{});
    case PixelType::uint32: return visitor(std::uint32_t{});
    case PixelType::int32: return visitor(std::int32_t{});
    case PixelType::uint64: return visitor(std::uint64_t{});
    case PixelType::int64: return visitor(std::int64_t{});
    case PixelType::float32: return visitor(float{});
    default: return visitor(double{});
  }
  // clang-format on
}

std::size_t pixel_bytes(PixelType type);

/// How far a file's spacing can be trusted.
enum class SpacingSource {
  none,     ///< The grid holds a stand-in.
  remark,   ///< A note in a format that has no place for geometry.
  geometry  ///< Part of the file's position in the world.
};

/// What a file says about its voxels, whatever its format. Frames are the slowest axis.
struct ImageHeader {
  Grid grid;
  SpacingSource spacing_source = SpacingSource::geometry;
  PixelType type = PixelType::float32;
  int frames = 1;
  int channels = 1;
  bool interleaved = true;  ///< A voxel's channels lie together; otherwise they are slower even than frames.
  double slope = 1;         ///< value = slope · stored + intercept
  double intercept = 0;
  std::optional<float> padding;  ///< The value that the file declares to stand for no measurement.
  std::string foreign_vectors;   ///< What the channels are, if the file shows that they are not ITK's displacements.

  /// Of all voxels. Refuses a header past the limits.
  std::size_t bytes() const;
};

/// An image whose header has been read. Nothing large is allocated before `load`.
struct ImageFile {
  ImageHeader header;
  std::function<Bytes()> load;  ///< `header.bytes()` bytes, in this machine's byte order.
};

/// A number of voxels along an axis, of frames or of channels. Refuses one past the limits.
int checked_extent(double extent);

}  // namespace voxflow
