#pragma once

#include "ops/warp.h"

namespace voxflow {

// The samples are points that fill the cube from −0.5 to 0.5 evenly. Their two float planes hold their intensities
// and their weights. A pose maps that cube to the voxel indices of an image.

/// The size of the samples' planes, for at least this many points, up to a million.
Size3 samples_size(std::size_t points);

/// Reads `source` at the samples' points.
void draw_samples(Device& device, const MaskedImage& source, const Affine& pose, const Planes& samples);

/// Of a joint histogram; mirrors Bins in cl/include/sample_points.cl.
struct Bins {
  int rows;     ///< For the samples' intensities.
  int columns;  ///< For the image's; at least 4.

  int cells() const { return rows * columns; }
};

struct Information {
  double nats = 0;
  double points = 0;  ///< In the overlap, counted by their weights.
  /// The derivative by each entry of the pose, with the overlap held fixed.
  Affine gradient{0 * Mat3{}};
};

/// Measures the mutual information of the samples and an image, for many poses at once. Results repeat bit for bit.
class MutualInformation {
 public:
  static constexpr int most_bins = 64;
  enum class Gradient { Without, With };

  /// Allocates under 2 MB.
  explicit MutualInformation(Device& device);

  /// Waits for the device. Intensities are from 0 to 1, and neither side of `bins` exceeds `most_bins`.
  std::vector<Information> measure(const Planes& samples, const MaskedImage& target, Bins bins,
                                   std::span<const Affine> poses, Gradient gradient);

 private:
  void measure_batch(const Planes& samples, const MaskedImage& target, Bins bins, std::span<const Affine> poses,
                     Gradient gradient, std::span<Information> found);

  Device& device_;
  Buffer poses_;
  Buffer counts_;
  Buffer tables_;
};

}  // namespace voxflow
