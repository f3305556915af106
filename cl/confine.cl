// Lowers the trust in voxels by their distance from a mask: to half the weight in a rim, and to context beyond.
#include "trust.cl"

KERNEL confine(Layout layout, float rim, const global float* restrict distances, global TARGET* restrict mask) {
  FOR_EACH_SITE(site, layout) {
    const real distance = LOAD(distances, layout, 0, site);
    const real most = distance > rim ? (real)(CONTEXT) : distance > 0.0f ? (real)(RIM) : (real)(1.0f);
    STORE(mask, layout, 0, site, lesser(LOAD(mask, layout, 0, site), most));
  }
}
