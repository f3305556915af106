#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "device/device.h"

namespace voxflow {

/// The weights from −radius to +radius of a Gaussian that ends at 2.5σ, or at `most` voxels; not normalised.
std::vector<double> gaussian_weights(double sigma, int most);

/// A Gaussian's sigma in voxels along each axis.
struct Gaussian {
  Gaussian(const Vec3& voxel_sigma) : along(voxel_sigma) {}
  /// Names the widest that it can be on any grid, so that one build of the single-pass kernel serves them all.
  Gaussian(double sigma, const Vec3& spacing)
      : along(sigma / spacing[0], sigma / spacing[1], sigma / spacing[2]), widest(sigma) {}

  Vec3 along;
  double widest = INFINITY;
};

/// A blur in one pass, for the kernels that include cl/include/march.cl.
struct MarchingBlur {
  static constexpr int widest_radius = 10;

  /// Mirrors March there.
  struct Constants {
    std::int32_t slices;
    std::array<std::int32_t, 3> first_scale;
    std::array<std::array<float, widest_radius + 1>, 3> weights;
  };

  /// Its radius on any grid, if the device's schedule marches and that is at most `most`.
  static std::optional<int> radius(const Device& device, const Gaussian& gaussian, int most = widest_radius);
  /// So many work-groups serve each column.
  MarchingBlur(Device& device, const Kernel& kernel, const Size3& size, const Gaussian& gaussian, int copies = 1);

  Size3 groups{};
  Constants constants{};
  Buffer scales;
};

/// Gaussian blur, renormalised at the borders. The memory of a source that is moved in serves as scratch.
void blur(Device& device, Planes source, const Gaussian& gaussian, const Planes& target);

/// The weights of the voxels in a stretch of this many, with fractions at its ends. It reaches `most` voxels at most.
std::vector<double> box_weights(double width, int most);

/// The mean over a box that is so many voxels wide, or over as much of it as the volume has. As for blur().
void box_mean(Device& device, Planes source, const Vec3& widths, const Planes& target);

/// source − share·blur(source), in this format.
Planes subtract_blurred(Device& device, const Planes& source, double share, const Gaussian& gaussian, Format format);

}  // namespace voxflow
