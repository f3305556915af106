// What a window averages to standardise both images. A voxel that either lacks gives zeros.
#include "confidence.cl"

KERNEL pair_moments(Layout layout, const global float* restrict fixed, const global float* restrict warped,
                    global float* restrict moments) {
  FOR_EACH_SITE(site, layout) {
    const floatN f = LOAD(fixed, layout, 0, site);
    const floatN w = LOAD(warped, layout, 0, site);
    const floatN products[PAIR_MOMENTS] = {1.0f, f, w, f * f, w * w, f * w};
    FOR_EACH_COMPONENT(c, PAIR_MOMENTS) STORE(moments, layout, c, site, if_finite(f + w, products[c], 0.0f));
  }
}
