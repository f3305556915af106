#pragma once

#include "core/error.h"
#include "core/volume.h"
#include "ops/histogram.h"
#include "solver/workspace.h"

namespace voxflow {

enum class Role { Fixed, Moving };

/// A volume could not be registered. The message does not name it, as the solver sees no file.
struct UnusableVolume : DataError {
  UnusableVolume(Role whose, int which, const std::string& cause) : DataError(cause), role(whose), channel(which) {}
  Role role;
  int channel;
};

// The steps of ImagePyramid::prepare(), which also serve volumes that come in blocks.

/// From a volume's dense voxels to floats on `grid`, with NaN where one is missing or masked out. `volume` gives only
/// their grid and padding, and `mask` may be null.
void unpack_raw(Device& device, const Buffer& dense, const Volume& volume, const Volume* mask, const Grid& grid,
                const Planes& raw);

/// Throws an UnusableVolume if no voxel is finite.
Quantiles intensity_range(Device& device, const PlanesInParts& raw, const Options& options, Role role, int channel,
                          bool has_mask);

/// `raw` is lost. `image` has a mask if voxels are missing, and `scratch` holds one float plane.
void scale_intensities(Device& device, const Planes& raw, const Grid& grid, const Quantiles& range, double sigma,
                       const MaskedImage& image, const Planes& scratch);

/// One volume on the device, scaled to 0..1, at any resolution.
class ImagePyramid {
 public:
  /// Only uploads. `mask` may be null.
  ImagePyramid(Device& device, const Workspace& workspace, Role role, const Volume& volume,
               const Volume* mask = nullptr);
  /// A further channel, which takes the grid and the mask of the first.
  ImagePyramid(const ImagePyramid& first, int channel, const Volume& volume);

  /// Brings the axes to their canonical order, fills and masks missing voxels, and scales and smooths the intensities.
  void prepare(const Options& options);

  /// At full resolution, in canonical order.
  Grid grid() const { return grid_; }

  /// Valid until the next call. Overwrites the slots `Dual` and `Data`.
  MaskedImage at(const Size3& size);

 private:
  Device& device_;
  const Workspace& workspace_;
  Role role_;
  int channel_ = 0;
  const Volume& volume_;
  const Volume* mask_;
  Grid grid_;
  Buffer dense_;
  MaskedImage full_;
  MaskedImage level_;
};

}  // namespace voxflow
