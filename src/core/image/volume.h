#pragma once

#include "core/image/image.h"

namespace voxflow {

/// An image of one float for each voxel.
struct Volume : Image {
  Volume() = default;
  /// All zero.
  explicit Volume(const Grid& where) : Image(allocate_image({where})) {}
  /// Takes over the values, of which there is one for each voxel.
  Volume(const Grid& where, std::vector<float> values, std::optional<float> missing = {});
  /// Shares the image's voxels if they are floats that lie together, and converts them otherwise.
  explicit Volume(const Image& image, int frame = 0, int channel = 0);

  std::span<const float> voxels() const { return plane(); }
};

/// Three planes of displacements in LPS millimetres on the fixed grid: warped(x) = moving(x + u(x)).
struct Field : Image {
  Field() = default;
  /// All zero.
  explicit Field(const Grid& where) : Field(float_image(where, 3)) {}
  /// Of an image with three channels. Shares them if they are planes of floats, and converts them otherwise.
  explicit Field(const Image& image);

  std::array<std::span<const float>, 3> components() const { return {plane(0), plane(1), plane(2)}; }
  Vec3 at(std::size_t voxel) const { return {plane(0)[voxel], plane(1)[voxel], plane(2)[voxel]}; }

  /// Whether points beyond the grid stay in place, as under a warp of ANTs. Otherwise the border's displacement goes
  /// on.
  bool ends_at_border = false;
};

}  // namespace voxflow
