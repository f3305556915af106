// The logarithm of the change of volume within a mask, and 0 outside it.
#include "sites.cl"

// It counts up to a doubling or a halving, beyond which no linear step could undo it.
KERNEL dilatation(Layout layout, float scale, const global float* restrict determinants,
                  const global float* restrict mask, global float* restrict target) {
  FOR_EACH_SITE(site, layout) {
    const floatN change = clamp_to(scale * LOAD(determinants, layout, 0, site), 0.5f, 2.0f);
    STORE(target, layout, 0, site, LOAD(mask, layout, 0, site) * log(change));
  }
}
