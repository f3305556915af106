// Lowers the weight of voxels outside a mask: to RIM up to `rim` from it, and to CONTEXT beyond; see trust.cl.
#include "trust.cl"

KERNEL confine(Layout layout, float rim, const global float* restrict distances, global TARGET* restrict mask) {
  FOR_EACH_SITE(site, layout) {
    const floatN distance = LOAD(distances, layout, 0, site);
    const floatN most = distance > rim ? (floatN)(CONTEXT) : distance > 0.0f ? (floatN)(RIM) : (floatN)(1.0f);
    STORE(mask, layout, 0, site, min_of(LOAD(mask, layout, 0, site), most));
  }
}
