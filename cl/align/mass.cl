// Each work-group's moments of the masked intensity. Positions count from the grid's centre.
#include "group_sum.cl"
#include "trust.cl"

// `partials` mirrors Moments in src/ops/align/mass.cpp.
KERNEL mass(Layout layout, const global STATE* restrict image, const global STATE* restrict mask,
            global float4* restrict partials) {
  local float4 items[GROUP_ITEMS];
  floatN first[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  floatN second[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  floatN voxels = 0.0f;
  FOR_EACH_SITE_IN_COLUMN(site, layout) {
    const floatN intensity = unless_padding(layout, site, LOAD(image, layout, 0, site), 0.0f);
    const floatN trust =
        unless_padding(layout, site, mask ? weight_of_residual(LOAD(mask, layout, 0, site)) : (floatN)(1.0f), 0.0f);
    const floatN weight = trust * intensity;
    FOR_EACH_AXIS(axis) {
      const floatN offset = to_float(index_along(site, axis)) - 0.5f * (layout.size[axis] - 1);
      first[axis] += weight * offset;
      second[axis] += weight * offset * offset;
    }
    first[3] += weight;
    second[3] += weight * intensity;
    voxels += trust;
  }
  global float4* own = partials + 3 * group_number();
  store_group_sum(lane_sums(first), items, own);
  store_group_sum(lane_sums(second), items, own + 1);
  store_group_sum((float4)(lane_sum(voxels), 0.0f, 0.0f, 0.0f), items, own + 2);
}
