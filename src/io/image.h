#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/image.h"
#include "io/bytes.h"

namespace voxflow {

/// How far a file's spacing can be trusted.
enum class SpacingSource {
  none,     ///< The grid holds a stand-in.
  remark,   ///< A note in a format that has no place for geometry.
  geometry  ///< Part of the file's position in the world.
};

/// What a file says about its voxels, whatever its format.
struct ImageHeader : ImageLayout {
  SpacingSource spacing_source = SpacingSource::geometry;
  double slope = 1;  ///< value = slope · stored + intercept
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
