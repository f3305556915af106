// Each work-group's sums for the correlation between fixed and warped features, and for their energy.
#include "features.cl"
#include "group_sum.cl"
#include "trust.cl"

// Mirrors FeatureSums in src/ops/data_term/features.cpp.
enum { SUM_F = 0, SUM_W = FEATURES, SUM_FF = 2 * FEATURES, SUM_WW, SUM_FW, VOXELS, ALL_FF, ENERGY, SUMS = 32 };

KERNEL feature_sums(Layout layout, float corner, const global STATE* restrict fixed,
                    const global STATE* restrict fixed_mask, const global STATE* restrict warped,
                    global float4* restrict partials) {
  local float4 items[GROUP_ITEMS];
  floatN sums[SUMS];
  FOR_EACH_COMPONENT(sum, SUMS) sums[sum] = 0.0f;
  FOR_EACH_SITE_IN_COLUMN(site, layout) {
    floatN f[FEATURES];
    floatN w[FEATURES];
    floatN mean_f = 0.0f;
    floatN mean_w = 0.0f;
    floatN length_squared = 0.0f;
    FOR_EACH_COMPONENT(c, FEATURES) {
      f[c] = unless_padding(layout, site, LOAD(fixed, layout, c, site), 0.0f);
      w[c] = unless_padding(layout, site, LOAD(warped, layout, c, site), 0.0f);
      mean_f += f[c] * (1.0f / FEATURES);
      mean_w += w[c] * (1.0f / FEATURES);
      length_squared += (w[c] - f[c]) * (w[c] - f[c]);
    }
    const floatN trust = unless_padding(layout, site, weight_of_residual(LOAD(warped, layout, FEATURES, site)), 0.0f);
    const floatN own_trust = fixed_mask ? weight_of_residual(LOAD(fixed_mask, layout, 0, site)) : (floatN)(1.0f);
    // Without its mean, a voxel's vector says how its surroundings are oriented, and is zero where they are even.
    FOR_EACH_COMPONENT(c, FEATURES) {
      f[c] -= mean_f;
      w[c] -= mean_w;
      sums[SUM_F + c] += trust * f[c];
      sums[SUM_W + c] += trust * w[c];
      sums[SUM_FF] += trust * f[c] * f[c];
      sums[SUM_WW] += trust * w[c] * w[c];
      sums[SUM_FW] += trust * f[c] * w[c];
      sums[ALL_FF] += own_trust * f[c] * f[c];
    }
    sums[VOXELS] += trust;
    sums[ENERGY] += trust * huber(sqrt(length_squared), corner);
  }
  FOR_EACH_COMPONENT(four, SUMS / 4)
    store_group_sum(lane_sums(sums + 4 * four), items, partials + SUMS / 4 * group_number() + four);
}
