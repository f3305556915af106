// The residual of the standardised images, and a structure tensor that takes one gradient from each. In a window's
// mean, noise and whatever only one image shows then cancel.
#include "confidence.cl"

KERNEL shared_structure(Layout layout, const global float* restrict fixed, const global float* restrict warped,
                        const global float* restrict fixed_gradient, const global float* restrict warped_gradient,
                        const global float* restrict moments, global float* restrict structure) {
  FOR_EACH_SITE(site, layout) {
    const floatN per_share = 1.0f / max_of(LOAD(moments, layout, SHARE, site), 1e-12f);
    floatN mean[PAIR_MOMENTS];
    FOR_EACH_COMPONENT(c, PAIR_MOMENTS) mean[c] = per_share * LOAD(moments, layout, c, site);
    const floatN sign = mean[FW] < mean[F] * mean[W] ? (floatN)(-1.0f) : (floatN)(1.0f);
    const floatN a = sign * rsqrt(max_of(mean[FF] - mean[F] * mean[F], 0.0f) + LEAST_VARIANCE);
    const floatN b = rsqrt(max_of(mean[WW] - mean[W] * mean[W], 0.0f) + LEAST_VARIANCE);
    const floatN r = b * (LOAD(warped, layout, 0, site) - mean[W]) - a * (LOAD(fixed, layout, 0, site) - mean[F]);
    floatN of_f[3];
    floatN of_w[3];
    FOR_EACH_AXIS(axis) {
      of_f[axis] = a * LOAD(fixed_gradient, layout, axis, site);
      of_w[axis] = b * LOAD(warped_gradient, layout, axis, site);
    }
    const floatN all = r * r + dot3(of_f, of_f) + dot3(of_w, of_w);
    FOR_EACH_AXIS(axis) {
      const int j = (axis + 1) % 3;
      const int k = (axis + 2) % 3;
      STORE(structure, layout, axis, site, if_finite(all, of_f[axis] * of_w[axis], 0.0f));
      STORE(structure, layout, ACROSS + axis, site,
            if_finite(all, 0.5f * (of_f[j] * of_w[k] + of_f[k] * of_w[j]), 0.0f));
    }
    STORE(structure, layout, SQUARED_RESIDUAL, site, if_finite(all, r * r, 0.0f));
    STORE(structure, layout, COUNTED, site, if_finite(all, 1.0f, 0.0f));
  }
}
