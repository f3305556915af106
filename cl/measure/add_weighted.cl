// Adds a volume to a weighted sum or mean, and its weight to the second plane. Missing voxels add nothing.
#include "sites.cl"

KERNEL add_weighted(Layout layout, int component, float weight, int is_mean, const global float* restrict source,
                    global float* restrict totals) {
  FOR_EACH_SITE(site, layout) {
    const floatN value = LOAD(source, layout, component, site);
    const floatN so_far = LOAD(totals, layout, 0, site);
    const floatN earlier_weight = LOAD(totals, layout, 1, site);
    const floatN own_weight = fabs(value) < INFINITY ? (floatN)(weight) : (floatN)(0.0f);
    const floatN both = earlier_weight + own_weight;
    floatN result = so_far + weight * value;
    if (is_mean) result = earlier_weight > 0.0f ? so_far + weight / both * (value - so_far) : value;
    result = own_weight != 0.0f ? result : so_far;
    if (is_mean) result = both > 0.0f ? result : (floatN)(NAN);
    STORE(totals, layout, 0, site, result);
    STORE(totals, layout, 1, site, both);
  }
}
