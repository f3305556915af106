// The variance of a window's least-squares shift, residual·tensor⁻¹/samples (Lucas and Kanade, 1981), plus the doubts.
#include "confidence.cl"

// `squared_spacing` is 0 along an axis with one voxel.
KERNEL expected_error(Layout layout, PerAxis squared_spacing, float samples, float most_variance,
                      const global float* restrict fixed, const global float* restrict warped,
                      const global float* restrict structure, const global float* restrict doubts,
                      global float* restrict errors) {
  FOR_EACH_SITE(site, layout) {
    floatN along[3];
    floatN across[3];
    FOR_EACH_AXIS(axis) {
      along[axis] = LOAD(structure, layout, axis, site);
      across[axis] = LOAD(structure, layout, ACROSS + axis, site);
    }
    const floatN leak = LEAK * fabs(along[0] + along[1] + along[2]);
    FOR_EACH_AXIS(axis) along[axis] = squared_spacing.along[axis] > 0.0f ? along[axis] - leak : (floatN)(1.0f);

    floatN cofactor[3];
    floatN least = INFINITY;
    floatN trace = 0.0f;
    FOR_EACH_AXIS(axis) {
      cofactor[axis] = along[(axis + 1) % 3] * along[(axis + 2) % 3] - across[axis] * across[axis];
      least = min_of(min_of(along[axis], cofactor[axis]), least);
      trace += squared_spacing.along[axis] * cofactor[axis];
    }
    const floatN determinant = along[0] * cofactor[0] + 2.0f * across[0] * across[1] * across[2] -
                               along[1] * across[1] * across[1] - along[2] * across[2] * across[2];
    const floatN residual =
        LOAD(structure, layout, SQUARED_RESIDUAL, site) / LOAD(structure, layout, COUNTED, site) + LEAST_RESIDUAL;
    // Unless the tensor is positive definite, some direction is not known at all.
    const floatN variance = min_of(determinant, least) > 0.0f
                                ? min_of(residual * trace / (samples * determinant), most_variance)
                                : (floatN)(most_variance);
    const floatN both = LOAD(fixed, layout, 0, site) + LOAD(warped, layout, 0, site);
    STORE(errors, layout, 0, site, sqrt(if_finite(both, variance, most_variance) + LOAD(doubts, layout, 0, site)));
  }
}
