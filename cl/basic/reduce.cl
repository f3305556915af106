// Each work-group's sum, range and counts for one plane. The order of the additions is fixed.
#include "sites.cl"

// Mirrors Partial in src/ops/basic/reduce.cpp.
typedef struct {
  float sum;
  float least;
  float greatest;
  int not_positive;
  int not_finite;
} Partial;

INLINE Partial merged(Partial a, Partial b) {
  const Partial both = {a.sum + b.sum, fmin(a.least, b.least), fmax(a.greatest, b.greatest),
                        a.not_positive + b.not_positive, a.not_finite + b.not_finite};
  return both;
}

KERNEL reduce(Layout layout, int component, const global SOURCE* restrict source, global Partial* restrict partials) {
  local Partial items[GROUP_ITEMS];
  FloatLanes sum = {0.0f};
  FloatLanes least = {INFINITY};
  FloatLanes greatest = {-INFINITY};
  IntLanes not_positive = {0};
  IntLanes not_finite = {0};
  FOR_EACH_SITE_IN_COLUMN(site, layout) {
    const floatN value = LOAD(source, layout, component, site);
    const intN is_voxel = index_along(site, 0) < layout.size[0];
    const intN counts = is_voxel && fabs(value) < INFINITY;
    sum.all += counts ? value : (floatN)(0.0f);
    least.all = counts ? min_of(value, least.all) : least.all;
    greatest.all = counts ? max_of(value, greatest.all) : greatest.all;
    not_positive.all += (counts && value <= 0.0f) & 1;
    not_finite.all += (is_voxel && !counts) & 1;
  }
  Partial own = {0.0f, INFINITY, -INFINITY, 0, 0};
  FOR_EACH_COMPONENT(i, LANES) {
    const Partial lane = {sum.lane[i], least.lane[i], greatest.lane[i], not_positive.lane[i], not_finite.lane[i]};
    own = merged(own, lane);
  }
  const int item = item_number();
  items[item] = own;
  for (int distance = GROUP_ITEMS / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) items[item] = merged(items[item], items[item + distance]);
  }
  if (item == 0) partials[group_number()] = items[0];
}
