// 1 where a voxel has a value, and 0 where it is missing.
#include "sites.cl"

KERNEL presence(Layout layout, const global float* restrict values, global TARGET* restrict mask) {
  FOR_EACH_SITE(site, layout) {
    STORE(mask, layout, 0, site, fabs(LOAD(values, layout, 0, site)) < INFINITY ? (real)(1.0f) : (real)(0.0f));
  }
}
