#pragma once

#include "core/error.h"
#include "core/volume.h"
#include "solver/workspace.h"

namespace voxflow {

enum class Role { Fixed, Moving };

/// A volume could not be registered. The message does not name it, as the solver sees no file.
struct UnusableVolume : DataError {
  UnusableVolume(Role whose, const std::string& cause) : DataError(cause), role(whose) {}
  Role role;
};

/// One of the two volumes on the device, scaled to 0..1, at any resolution.
class ImagePyramid {
 public:
  /// Only uploads.
  ImagePyramid(Device& device, const Workspace& workspace, Role role, const Volume& volume);

  /// Brings the axes to their canonical order, fills and masks missing voxels, and scales the intensities.
  void prepare(double clip_percent);

  /// At full resolution, in canonical order.
  Grid grid() const { return canonical(volume_.grid); }

  /// Valid until the next call. Overwrites the slots `Dual` and `Data`.
  MaskedImage at(const Size3& size);

 private:
  Workspace::Slot slot(Workspace::Slot if_fixed, Workspace::Slot if_moving) const {
    return role_ == Role::Fixed ? if_fixed : if_moving;
  }

  Device& device_;
  const Workspace& workspace_;
  Role role_;
  const Volume& volume_;
  MaskedImage full_;
  Planes level_mask_;
};

}  // namespace voxflow
