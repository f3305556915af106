// Each work-group's moments of the masked intensity: (x, y, z, 1) and (x², y², z², 0), counted from the grid's centre.
#include "group_sum.cl"

KERNEL mass(Layout layout, const global STATE* restrict image, const global STATE* restrict mask,
            global float4* restrict partials) {
  local float4 items[GROUP_ITEMS];
  real first[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  real second[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  FOR_EACH_SITE_IN_COLUMN(site, layout) {
    real weight = LOAD(image, layout, 0, site);
    if (mask) weight *= LOAD(mask, layout, 0, site);
    weight = unless_padding(layout, site, weight, 0.0f);
    first[3] += weight;
    FOR_EACH_AXIS(axis) {
      const real offset = to_real(index_along(site, axis)) - 0.5f * (layout.size[axis] - 1);
      first[axis] += weight * offset;
      second[axis] += weight * offset * offset;
    }
  }
  store_group_sum(lane_sums(first), items, partials + 2 * group_number());
  store_group_sum(lane_sums(second), items, partials + 2 * group_number() + 1);
}
