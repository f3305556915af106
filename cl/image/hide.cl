// Makes the voxels missing whose mark is above `least`: their value becomes NaN, and their trust at most 0.
#include "sites.cl"

// `mask` may be null.
KERNEL hide(Layout layout, float least, const global STATE* restrict marks, const global STATE* restrict image,
            const global STATE* restrict mask, global float* restrict values, global STATE* restrict new_mask) {
  FOR_EACH_SITE(site, layout) {
    const floatN mark = LOAD(marks, layout, 0, site);
    const floatN trust = mask ? LOAD(mask, layout, 0, site) : (floatN)(1.0f);
    STORE(values, layout, 0, site, mark > least ? (floatN)(NAN) : LOAD(image, layout, 0, site));
    STORE(new_mask, layout, 0, site, mark > least ? min_of(trust, 0.0f) : trust);
  }
}
