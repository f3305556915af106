#pragma once

#include "field/apply.h"

namespace voxflow {

struct AppliedDensity : Applied {
  /// The output's mass as a share of the input's, in the frame or channel where that is farthest from 1.
  double kept_share = 1;
  bool folds = false;
};

/// As apply_chain(), for an amount per unit of volume: what lies above the image's background is multiplied by the
/// chain's Jacobian determinant (Good et al., 2001; for CT, Yin, Hoffman and Lin, 2009). An output voxel that is larger
/// than the input's gets the mean of several samples. By default the result has floats.
AppliedDensity apply_to_density(Device& device, const Chain& chain, const Image& input, const Grid& grid,
                                const ApplyOptions& options);

}  // namespace voxflow
