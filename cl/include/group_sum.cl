#ifndef GROUP_SUM_CL
#define GROUP_SUM_CL

#include "sites.cl"

INLINE float lane_sum(floatN value) {
  const FloatLanes lanes = {value};
  float sum = 0.0f;
  FOR_EACH_COMPONENT(lane, LANES) sum += lanes.lane[lane];
  return sum;
}

INLINE float4 lane_sums(const floatN values[4]) {
  return (float4)(lane_sum(values[0]), lane_sum(values[1]), lane_sum(values[2]), lane_sum(values[3]));
}

// Adds up every work-item's `own`, in a fixed order. All must call it; `items` has room for one value from each.
INLINE void store_group_sum(float4 own, local float4* items, global float4* total) {
  const int item = item_number();
  items[item] = own;
  for (int distance = GROUP_ITEMS / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance) items[item] += items[item + distance];
  }
  if (item == 0) *total = items[0];
  barrier(CLK_LOCAL_MEM_FENCE);
}

#endif
