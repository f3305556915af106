#pragma once

#include "core/image.h"
#include "ops/average.h"

namespace voxflow {

// Both take their inputs one at a time, all on one grid. Missing voxels add nothing, and a mean of nothing is NaN.

/// The weighted sum or mean of images of one shape, for each frame and channel.
class ImageAverage {
 public:
  ImageAverage(Device& device, const ImageLayout& layout, Total kind);

  void add(const Image& image, double weight);
  /// As floats.
  Image result() const;

 private:
  Device& device_;
  ImageLayout layout_;
  Total kind_;
  std::vector<Planes> totals_;
};

/// The weighted sum or mean of displacements.
class FieldAverage {
 public:
  FieldAverage(Device& device, const Grid& grid, Total kind);

  void add(const Field& field, double weight);
  Field result() const;

 private:
  Device& device_;
  Grid grid_;
  Total kind_;
  std::array<Planes, 3> totals_;
};

}  // namespace voxflow
