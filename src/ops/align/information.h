#pragma once

#include "ops/warp.h"

namespace voxflow {

// A cloud is a set of points that fills the cube from −0.5 to 0.5 evenly. Its two float planes hold their intensities
// and their weights. A pose maps that cube to the voxel indices of an image.

/// The size of a cloud's planes, for at least this many points, up to a million.
Size3 cloud_size(std::size_t points);

/// Samples `source` at the cloud's points.
void draw_cloud(Device& device, const MaskedImage& source, const Affine& pose, const Planes& cloud);

/// Of a joint histogram; mirrors Bins in cl/include/cloud.cl.
struct Bins {
  int rows;     ///< For the cloud's intensities.
  int columns;  ///< For the image's; at least 4.

  int cells() const { return rows * columns; }
};

struct Information {
  double nats = 0;
  double points = 0;  ///< In the overlap, counted by their weights.
  /// The derivative by each entry of the pose, with the overlap held fixed.
  Affine gradient{0 * Mat3{}};
};

/// Measures the mutual information of a cloud and an image, for many poses at once. Results repeat bit for bit.
class MutualInformation {
 public:
  static constexpr int most_bins = 64;
  enum class Gradient { Without, With };

  /// Allocates under 2 MB.
  explicit MutualInformation(Device& device);

  /// Waits for the device. Intensities are from 0 to 1, and neither side of `bins` exceeds `most_bins`.
  std::vector<Information> measure(const Planes& cloud, const MaskedImage& target, Bins bins,
                                   std::span<const Affine> poses, Gradient gradient);

 private:
  void measure_batch(const Planes& cloud, const MaskedImage& target, Bins bins, std::span<const Affine> poses,
                     Gradient gradient, std::span<Information> found);

  Device& device_;
  Buffer poses_;
  Buffer counts_;
  Buffer tables_;
};

}  // namespace voxflow
