#pragma once

#include "device/device.h"

namespace voxflow {

/// Patches of up to 5×5×5 voxels, `stride` apart, each of which may shift by `reach`.
struct PatchGrid {
  Size3 size;
  Size3 stride;
  Size3 reach;

  /// How many fit along each axis of a volume.
  Size3 counts(const Size3& volume) const;
};

/// Both correlations are zero for a patch without texture, or with untrusted voxels.
struct Match {
  float best;
  float present;
  Size3 shift;  ///< Of the best one, in voxels.
};

/// Block matching: searches `unmoved` for each patch of `fixed`, x fastest. `unmoved` is what warp() gives without
/// the field, and `warped` with it. Contrast below `noise` lowers a correlation.
std::vector<Match> match_patches(Device& device, const Planes& fixed, const Planes& unmoved, const Planes& warped,
                                 const PatchGrid& patches, double noise, bool any_contrast);

struct Seed {
  std::array<float, 3> position;      ///< In voxels.
  std::array<float, 3> displacement;  ///< In the field's units.
};

/// Pulls the field towards the displacements of the `movers`, fading out at about `radius` units from them, or
/// earlier where `anchors` are nearer.
void plant_seeds(Device& device, std::vector<Seed> movers, const std::vector<Seed>& anchors, double radius,
                 const Vec3& spacing, const Planes& field);

}  // namespace voxflow
