// One digit of a radix selection: among the values from `least` to `most` whose higher bits equal a prefix, counts the
// next eight bits. Bins follow the values' order, not their range, so outliers cannot flatten them.
#include "counting.cl"

#define BINS 256
#define PREFIXES 2
// Sub-histograms spread the atomics: one for every 16 work-items, within a quarter of __local memory.
#define COPIES_THAT_FIT (LOCAL_BYTES / 4 / (PREFIXES * BINS * 4))
#define COPIES_WANTED (GROUP_ITEMS / 16 < COPIES_THAT_FIT ? GROUP_ITEMS / 16 : COPIES_THAT_FIT)
#define COPIES (COPIES_WANTED > 1 ? COPIES_WANTED : 1)

// An integer that sorts as the float does.
INLINE uint sort_key(float value) { return as_uint(value) ^ (as_int(value) < 0 ? 0xffffffffu : 0x80000000u); }

// A plane has fewer than 2³¹ voxels, so no counter can overflow.
KERNEL histogram(Layout layout, int shift, uint known_bits, uint low_prefix, uint high_prefix, float least, float most,
                 const global float* restrict values, global uint* restrict counts) {
  local uint copies[PREFIXES * BINS * COPIES];
  for (int i = item_number(); i < PREFIXES * BINS * COPIES; i += GROUP_ITEMS) copies[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  local uint* own = copies + item_number() % COPIES;
  FOR_EACH_SITE_IN_COLUMN(site, layout) {
    const FloatLanes value = {unless_padding(layout, site, LOAD(values, layout, 0, site), NAN)};
    FOR_EACH_COMPONENT(lane, LANES) {
      if (!(value.lane[lane] >= least && value.lane[lane] <= most)) continue;
      const uint key = sort_key(value.lane[lane]);
      const int digit = (key >> shift) % BINS;
      if ((key & known_bits) == low_prefix) {
        add_locally(own + digit * COPIES, 1);
      } else if ((key & known_bits) == high_prefix) {
        add_locally(own + (BINS + digit) * COPIES, 1);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = item_number(); bin < PREFIXES * BINS; bin += GROUP_ITEMS) {
    uint count = 0;
    for (int copy = 0; copy < COPIES; ++copy) count += copies[bin * COPIES + copy];
    if (count > 0) atomic_add(counts + bin, count);
  }
}
