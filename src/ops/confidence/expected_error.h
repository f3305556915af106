#pragma once

#include "device/device.h"

namespace voxflow {

/// Floats on one grid. They have a range of about 1, and NaN where they are missing.
struct MatchedImages {
  Planes fixed;
  Planes warped;
};

/// Whether a voxel counts, and f, w, f², w² and f·w where it does.
Planes pair_moments(Device& device, const MatchedImages& images);

/// From the windows' means of those: the six entries of the structure tensor that the images share, for steps of one
/// voxel, then the squared residual, and whether the voxel counts.
Planes shared_structure(Device& device, const MatchedImages& images, const Planes& moments);

Planes squared_doubts(Device& device, const MatchedImages& images, const Planes& round_trip, const Planes& bend);

struct ErrorScale {
  Vec3 spacing;
  double samples;      ///< How many voxels a window is worth.
  double most_length;  ///< The error of a shift that the images do not show.
};

/// From the windows' means of the shared structure and of the doubts, in the unit of the spacing.
Planes expected_error(Device& device, const MatchedImages& images, const Planes& structure, const Planes& doubts,
                      const ErrorScale& scale);

}  // namespace voxflow
