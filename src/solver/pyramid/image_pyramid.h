#pragma once

#include "solver/memory/workspace.h"
#include "solver/pyramid/preparation.h"

namespace voxflow {

/// One volume on the device, scaled to 0..1, at any resolution.
class ImagePyramid {
 public:
  /// Only uploads. `mask` may be null.
  ImagePyramid(Device& device, const Workspace& workspace, Role role, const Volume& volume,
               const Volume* mask = nullptr);
  /// A further channel, which takes the grid and the mask of the first.
  ImagePyramid(const ImagePyramid& first, int channel, const Volume& volume);

  /// Brings the axes to their canonical order, fills and masks missing voxels, and scales and smooths the intensities.
  void prepare(const Options& options, const ImagePyramid& other);

  /// Valid after prepare().
  const Survey& survey() const { return survey_; }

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
  Survey survey_;
  Buffer dense_;
  MaskedImage full_;
  MaskedImage level_;
};

inline void prepare_both(ImagePyramid& fixed, ImagePyramid& moving, const Options& options) {
  fixed.prepare(options, moving);
  moving.prepare(options, fixed);
}

}  // namespace voxflow
