#pragma once

#include "ops/cells/cells.h"

namespace voxflow {

/// Gaussian windows over a volume.
struct Windows : Cells {
  static constexpr int moment_planes = 6;
  static constexpr int coefficient_planes = 3;

  Windows(const Size3& volume, const Gaussian& window, int widest_stride = 4);
};

/// The local sums of 1, f, w, f², w² and f·w, weighted by the trust in w; `warped` is what warp() wrote.
Planes local_moments(Device& device, const Planes& fixed, const Planes& warped, const Windows& windows);

/// Subtracts from both images their means in a Gaussian window, over the trusted voxels. `warped` changes in place,
/// and the fixed image is returned.
Planes detrend(Device& device, const Planes& fixed, const Planes& warped, const Gaussian& window);

/// What a window's correlation does to its gains.
enum class Muting {
  None,
  Unlike,            ///< They fade where the images differ, or one is the other's negative.
  AnyContrast,       ///< They fade where the images are unrelated, and the fixed one takes the correlation's sign.
  PlainWhereUnlike,  ///< Where the images differ, they share the greater gain and keep their means.
};

/// Mirrored in cl/include/windows.cl.
struct Standardising {
  float eps;  ///< Contrast below this counts as noise.
  Muting muting;
};

/// gain_f, gain_w and shift, so that gain_w·w − gain_f·f − shift compares locally standardised intensities.
Planes local_coefficients(Device& device, const Planes& moments, const Standardising& how);

/// Local correlation averaged over the windows that have structure, from −1 to 1.
struct Similarity {
  double correlation = 0;
  double any_contrast = 0;  ///< The mean of its size, so that an inverted contrast counts too.
  double weight = 0;        ///< How much structure the means rest on.
};

Similarity local_similarity(Device& device, const Planes& moments, double eps);

}  // namespace voxflow
