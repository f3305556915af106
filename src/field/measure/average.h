#pragma once

#include "core/image/image.h"
#include "ops/measure/average.h"

namespace voxflow {

// Both take their inputs one at a time, all on one grid. Missing voxels add nothing.

/// The weighted sum or mean of images of one shape, for each frame and channel.
/// It adds in doubles on the host, where the images are.
class ImageAverage {
 public:
  ImageAverage(const ImageLayout& layout, Total kind);

  void add(const Image& image, double weight);
  /// As doubles, with `empty` for a mean of nothing. Throws a DataError if they overflow.
  Image result(double empty) &&;

 private:
  Image totals_;
  std::vector<double> weights_;  ///< For a mean, in the order of the totals.
  Total kind_;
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
