#pragma once

#include "reference/image.h"

namespace voxflow::reference {

/// From a mask, in which a half marks mere context.
double weight_of_residual(double trust);

/// The means of t, t·f, t·w, t·f², t·w² and t·f·w over cells of `cell` voxels; `warped` holds w and the trust t.
/// Where a cell overhangs the volume, t is zero.
Image cell_moments(const Image& fixed, const Image& warped, const Size3& cell);

/// The gains a and b and the shift s, for which b·w − a·f − s = b(w − μ_w) − a(f − μ_f).
Image coefficients(const Image& moments, double eps, bool any_contrast, bool mutes_unlike = false);
/// The same, blended with one gain and no shift where the windows are unlike.
Image mixed_coefficients(const Image& moments, double eps);

/// The windows' correlation, or its size, weighted by their trust and by how far their contrast stands above `eps`.
double similarity(const Image& moments, double eps, bool any_contrast);

/// Interpolates from the centres of the cells to the voxels.
Image cells_to_voxels(const Image& cells, const Size3& cell, const Size3& size);

/// g = t·(a∇f + b∇w) / 2 and r = t·(b·w − a·f − s) − g·base, with coefficients for each voxel.
Image linearise(const Image& fixed, const Image& warped, const Image& base, const Vec3& per_spacing,
                const Image& coefficients);

}  // namespace voxflow::reference
