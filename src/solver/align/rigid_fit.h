#pragma once
// Rigid motion between volumes of one contrast, by robust Gauss-Newton steps on band-passed images (Lucas and Kanade,
// 1981, with the reference's gradient as in Baker and Matthews, 2004). docs/series.md explains the steps.

#include "core/image/volume.h"
#include "device/arena.h"
#include "ops/align/rigid_sums.h"

namespace voxflow {

struct RigidFit {
  Affine pose{};                 ///< From reference to frame points.
  double similarity_before = 0;  ///< The correlation of the band-passed volumes, where the headers put them.
  double similarity = 0;
  double overlap = 0;
  bool has_converged = false;
};

/// Keeps a reference's pyramid on the device, and the memory for a frame's. It holds the device's arena while it lives.
class RigidFitter {
 public:
  static bool has_room(const Device& device, const Grid& largest);

  /// The finest level has voxels of `grain` times the reference's smallest edge.
  RigidFitter(Device& device, const Volume& reference, const std::optional<Volume>& mask, double grain);

  /// A blank or missing volume on either side leaves the pose at the start, with a similarity of 0.
  RigidFit fit(const Volume& frame, const Affine& start = {});
  /// Only the figures of that pose.
  RigidFit measure(const Volume& frame, const Affine& pose);

 private:
  struct FitLevel : FitImage {
    Grid grid;
  };

  /// Fine to coarse; empty if the volume is blank.
  std::vector<FitLevel> pyramid_of(const Volume& volume, const std::optional<Volume>& mask, std::size_t levels);
  FitResidual residual_at(std::size_t level, const FitLevel& frame, const Affine& pose) const;
  /// Moves the pose and the gain, and says whether they came to rest.
  bool descend(std::size_t level, const FitLevel& frame, Affine& pose, double& gain);
  RigidFit figures(const FitLevel& frame, const Affine& pose);

  Device& device_;
  Arena arena_;
  std::vector<double> spacings_;  ///< Of the levels, in millimetres.
  std::vector<Grid> grids_;
  std::vector<FitReference> reference_;
};

/// The self-test of the fit: throws a DeviceError unless the device recovers a known motion.
void require_known_rigid_motion(Device& device);

}  // namespace voxflow
