// Lowers the trust in voxels by their distance from a mask: to half the weight in a rim, and to context beyond.
#include "trust.cl"

KERNEL confine(Layout layout, float rim, const global float* restrict distances, global TARGET* restrict mask) {
  FOR_EACH_SITE(site, layout) {
    const floatN distance = LOAD(distances, layout, 0, site);
    const floatN most = distance > rim ? (floatN)(CONTEXT) : distance > 0.0f ? (floatN)(RIM) : (floatN)(1.0f);
    STORE(mask, layout, 0, site, min_of(LOAD(mask, layout, 0, site), most));
  }
}
