// Masks the voxels that fill.cl has filled. `deep` marks those farther than `shallow` from any measured voxel.
#include "trust.cl"

// A voxel that was filled with less than `densest_air` becomes `air`, and counts as measured.
KERNEL gaps(Layout layout, float shallow, float densest_air, float air, const global float* restrict distances,
            global float* restrict values, global TARGET* restrict mask, global TARGET* restrict deep) {
  FOR_EACH_SITE(site, layout) {
    const floatN value = LOAD(values, layout, 0, site);
    const floatN distance = LOAD(distances, layout, 0, site);
    const floatN depth = value < densest_air ? (floatN)(0.0f) : distance;
    STORE(values, layout, 0, site, depth < distance ? (floatN)(air) : value);
    STORE(mask, layout, 0, site, depth > 0.0f ? (floatN)(CONTEXT) : (floatN)(1.0f));
    STORE(deep, layout, 0, site, depth > shallow ? (floatN)(1.0f) : (floatN)(0.0f));
  }
}
