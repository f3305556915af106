// DEPTH iterations of flow and rof in one pass over memory. A work-group marches along z with one slice of each
// iteration in registers; each iteration trails the one before by a slice, and needs one more voxel of halo.
#include "sites.cl"
#include "tvl1.cl"

// Mirrored in src/ops/iterate.cpp.
#define RIM_X ((DEPTH + LANES - 1) / LANES * LANES)
#define RIM_Y DEPTH
#if GROUP_X * LANES <= 2 * RIM_X || GROUP_Y <= 2 * RIM_Y || GROUP_Z != 1
#error "the work-group must be one slice that is wider than its rim"
#endif

#if LANES == 1
#define FOUR_WIDE(name) JOIN(name, 4)
#elif LANES == 2
#define FOUR_WIDE(name) JOIN(name, 8)
#elif LANES == 4
#define FOUR_WIDE(name) JOIN(name, 16)
#else
#error "at most four lanes"
#endif

typedef WIDE(STATE) stored;

// Eight of a site's nine entries of p lie in two bundles of four, so that a narrow tile's rows are long enough to fill
// memory transactions. The ninth has a plane of its own.
typedef FOUR_WIDE(STATE) bundle;

typedef union {
  bundle all;
  stored part[4];
} Bundle;

#define BUNDLE(buffer, number) ((buffer) + (size_t)(number)*4 * layout.plane + (size_t)offset * 4)
#define IN_PLANE(buffer, component) ((buffer) + (size_t)(component)*layout.plane + offset)

// One site's unknowns and data term as they are stored, in which form halves take half the registers.
typedef struct {
  Bundle p[2];
  stored ninth;
  stored y[3];
  stored data[DATA_PLANES];
} Fetched;

typedef struct {
  floatN y[3];
  floatN p[9];
  stored data[DATA_PLANES];
} Slice;

// One set for each iteration of the pass; an iteration is skipped by step sizes of zero.
typedef struct {
  Steps of[4];
} PassSteps;

// What neighbouring work-items pass each other. Those at the edge read undefined values, which reach only the halo.
#define SHARED_ITEMS (GROUP_ITEMS + GROUP_X)
typedef struct {
  floatN p_y[3][SHARED_ITEMS];
  FloatLanes ahead[3][SHARED_ITEMS];
  float p_x_last[3][SHARED_ITEMS];
} Shared;

// With two, an iteration needs only one barrier.
#define BUFFERS (DEPTH > 1 && 2 * sizeof(Shared) < LOCAL_BYTES ? 2 : 1)

INLINE floatN widened(stored bits) {
  return sizeof(STATE) == 2 ? WIDE(vload_half)(0, (const half*)&bits) : WIDE(convert_float)(bits);
}

INLINE stored narrowed(floatN value) {
  stored bits;
  if (sizeof(STATE) == 2) {
    WIDE(vstore_half)(value, 0, (half*)&bits);
  } else {
    bits = WIDE(JOIN(convert_, STATE))(value);
  }
  return bits;
}

INLINE Fetched fetch(Layout layout, int offset, const global STATE* primal, const global STATE* dual,
                     const global STATE* data_term) {
  Fetched site;
  FOR_EACH_COMPONENT(number, 2) site.p[number].all = *(const global bundle*)BUNDLE(dual, number);
  site.ninth = *(const global stored*)IN_PLANE(dual, 8);
  FOR_EACH_AXIS(c) site.y[c] = *(const global stored*)IN_PLANE(primal, c);
  FOR_EACH_COMPONENT(c, DATA_PLANES) site.data[c] = *(const global stored*)IN_PLANE(data_term, c);
  return site;
}

INLINE Slice unpacked(Fetched site) {
  Slice slice;
  FOR_EACH_COMPONENT(c, 8) slice.p[c] = widened(site.p[c / 4].part[c % 4]);
  slice.p[8] = widened(site.ninth);
  FOR_EACH_AXIS(c) slice.y[c] = widened(site.y[c]);
  FOR_EACH_COMPONENT(c, DATA_PLANES) slice.data[c] = site.data[c];
  return slice;
}

INLINE void put(Layout layout, int offset, Slice slice, global STATE* primal, global STATE* dual) {
  Bundle p[2];
  FOR_EACH_COMPONENT(c, 8) p[c / 4].part[c % 4] = narrowed(slice.p[c]);
  FOR_EACH_COMPONENT(number, 2) *(global bundle*)BUNDLE(dual, number) = p[number].all;
  *(global stored*)IN_PLANE(dual, 8) = narrowed(slice.p[8]);
  FOR_EACH_AXIS(c) *(global stored*)IN_PLANE(primal, c) = narrowed(slice.y[c]);
}

INLINE float lane_of(floatN value, int lane) {
  const FloatLanes lanes = {value};
  return lanes.lane[lane];
}

// The values one voxel along x (step -1 or 1), of which the neighbouring work-item has one.
INLINE floatN shifted(floatN value, int step, float from_neighbour) {
  FloatLanes result;
  FOR_EACH_COMPONENT(lane, LANES) {
    result.lane[lane] =
        lane + step < 0 || lane + step == LANES ? from_neighbour : lane_of(value, (lane + step + LANES) % LANES);
  }
  return result.all;
}

// Takes slice z of one iteration's input, and returns slice z − 1 of its output. `behind` and `ahead_behind` keep
// that slice, with its new y and its extrapolation, until z has been seen.
// Beyond the volume along y and z, work-items hold its border's values, which a factor of zero drops for free. Along x
// they may hold padding.
INLINE Slice advance(Layout layout, Steps steps, Site site, Slice slice, Slice* behind, floatN ahead_behind[3],
                     local Shared* shared) {
  const int item = item_number();
  Slice finished = *behind;
  floatN ahead[3];
  FOR_EACH_AXIS(c) {
    shared->p_x_last[c][item + 1] = lane_of(slice.p[c], LANES - 1);
    shared->p_y[c][item + GROUP_X] = slice.p[3 + c];
    shared->ahead[c][item].all = ahead_behind[c];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  floatN change[9];
  FOR_EACH_AXIS(c) {
    change[c] = slice.p[c] - shifted(slice.p[c], -1, site.at[0] > 0 ? shared->p_x_last[c][item] : 0.0f);
    change[3 + c] = slice.p[3 + c] - (site.at[1] > 0 ? 1.0f : 0.0f) * shared->p_y[c][item];
    change[6 + c] = slice.p[6 + c] - (site.at[2] > 0 ? 1.0f : 0.0f) * finished.p[6 + c];
  }
  floatN data[DATA_PLANES];
  FOR_EACH_COMPONENT(c, DATA_PLANES) data[c] = widened(slice.data[c]);
  primal_update(slice.y, ahead, change, data, steps);
  FOR_EACH_AXIS(c) {
    const floatN after = shifted(ahead_behind[c], 1, shared->ahead[c][item + 1].lane[0]);
    change[c] = if_neighbour(layout, site, 0, 1, after - ahead_behind[c], 0.0f);
    change[3 + c] = shared->ahead[c][item + GROUP_X].all - ahead_behind[c];
    change[6 + c] = ahead[c] - ahead_behind[c];
  }
  if (site.at[1] + 1 >= layout.size[1]) steps.dual_step[1] = 0.0f;
  if (site.at[2] >= layout.size[2]) steps.dual_step[2] = 0.0f;
  dual_update(finished.p, change, steps);
  *behind = slice;
  FOR_EACH_AXIS(c) ahead_behind[c] = ahead[c];
  return finished;
}

// Each work-group serves `slices` slices. In the last pass, `new_primal` holds the base, and gets y − base.
KERNEL iterate(Layout layout, PassSteps steps, int slices, int is_last, const global STATE* restrict data_term,
               const global STATE* restrict primal, const global STATE* restrict dual,
               global STATE* restrict new_primal, global STATE* restrict new_dual) {
  local Shared shared[BUFFERS];
  const int own_x = (int)get_local_id(0) * LANES;
  const int own_y = get_local_id(1);
  const int x = (int)get_group_id(0) * (GROUP_X * LANES - 2 * RIM_X) - RIM_X + own_x;
  const int y = (int)get_group_id(1) * (GROUP_Y - 2 * RIM_Y) - RIM_Y + own_y;
  const bool stores = own_x >= RIM_X && own_x < GROUP_X * LANES - RIM_X && own_y >= RIM_Y && own_y < GROUP_Y - RIM_Y &&
                      x < layout.size[0] && y < layout.size[1];
  const int column = offset_of(layout, clamp(x, 0, layout.row - LANES), clamp(y, 0, layout.size[1] - 1), 0);
  const int first = (int)get_group_id(2) * slices;
  const int end = min(first + slices, layout.size[2]);

  Slice behind[DEPTH] = {{{0.0f}}};
  floatN ahead_behind[DEPTH][3] = {{0.0f}};
  const int lead_in = max(first - DEPTH, 0);
  // Each slice is fetched a turn early, as too few work-items fit a compute unit to hide the wait.
  Fetched next = fetch(layout, column + lead_in * layout.slice, primal, dual, data_term);
  for (int z = lead_in; z < end + DEPTH; ++z) {
    Slice slice = unpacked(next);
    next = fetch(layout, column + min(z + 1, layout.size[2] - 1) * layout.slice, primal, dual, data_term);
    const bool has_output = stores && z - DEPTH >= first;
    const int offset = column + (z - DEPTH) * layout.slice;
    stored base[3] = {0};
    if (has_output && is_last)
      FOR_EACH_AXIS(c) base[c] = *(const global stored*)IN_PLANE(new_primal, c);
    FOR_EACH_COMPONENT(stage, DEPTH) {
      const Site site = site_at(layout, x, y, z - stage);
      slice =
          advance(layout, steps.of[stage], site, slice, &behind[stage], ahead_behind[stage], &shared[stage % BUFFERS]);
      if (stage % BUFFERS == (stage + 1) % DEPTH % BUFFERS) barrier(CLK_LOCAL_MEM_FENCE);
    }
    FOR_EACH_AXIS(c) slice.y[c] -= widened(base[c]);
    if (has_output) put(layout, offset, slice, new_primal, new_dual);
  }
}
