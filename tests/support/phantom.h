#pragma once
// Volumes whose true displacement is known everywhere.

#include <functional>
#include <vector>

#include "core/image/volume.h"

namespace voxflow {

/// From a fixed point to the moving point that matches it, in LPS millimetres.
using PointMap = std::function<Vec3(const Vec3&)>;

/// A smooth pattern with structure at every point, in every direction and at several scales; mostly within 0..1.
class Texture {
 public:
  /// Wavelengths run from `finest_wavelength` millimetres to six times that. Five voxels or more interpolate well.
  explicit Texture(double finest_wavelength = 6, unsigned seed = 1);

  double operator()(const Vec3& point) const;

  /// texture(map(x)) at each voxel. As the fixed volume it matches an unmapped moving one through u(x) = map(x) − x.
  Volume sample(const Grid& grid, const PointMap& map = Affine{}) const;

 private:
  struct Wave {
    Vec3 frequency;
    double phase;
  };

  std::vector<Wave> waves_;
};

/// A grid whose middle is the world's origin.
Grid centered_grid(const Size3& size, const Vec3& spacing = {1, 1, 1}, const Mat3& direction = {});

/// Displaces by sines of up to `amplitude` along each world axis. Free of folds while amplitude < wavelength / 13.
PointMap ripple(const Vec3& amplitude, double wavelength);

/// u(x) = map(x) − x.
Field field_of(const Grid& grid, const PointMap& map);

/// Lengths of the difference between two fields, in voxels of the finest spacing. NaN spreads to both.
struct FieldError {
  double mean = 0;
  double greatest = 0;
};

/// The fields may store the same voxels in different axis orders. Leaves out `margin` voxels at both ends of each
/// axis that has more than twice as many.
FieldError field_error(const Field& field, const Field& truth, int margin = 0);
FieldError field_error(const Field& field, const PointMap& truth, int margin = 0);

}  // namespace voxflow
