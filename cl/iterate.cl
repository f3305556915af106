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

// Between passes, the twelve unknowns of a site lie in three bundles of four: p0..p3 and p4..p7 in `dual`, and p8
// with y in `primal`. A narrow tile's rows are then long enough to fill memory transactions.
typedef FOUR_WIDE(STATE) bundle;

typedef union {
  bundle all;
  stored part[4];
} Bundle;

#define BUNDLE(buffer, number) ((buffer) + (size_t)(number)*4 * layout.plane + (size_t)offset * 4)

// One site's unknowns and data term.
typedef struct {
  floatN y[3];
  floatN p[9];
  stored data[DATA_PLANES];  // As stored, halves take half the registers.
} Slice;

// One set for each iteration of the pass; an iteration is skipped by step sizes of zero.
typedef struct {
  Steps of[4];
} PassSteps;

// What neighbouring work-items pass each other. Those at the edge read undefined values, which reach only the halo.
#define SHARED_ITEMS (GROUP_ITEMS + GROUP_X)
typedef struct {
  floatN p_y[3][SHARED_ITEMS];
  floatN ahead[3][SHARED_ITEMS];
  float p_x_last[3][SHARED_ITEMS];
  float ahead_first[3][SHARED_ITEMS];
} Shared;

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

// If there is a `start`, y comes from it.
INLINE Slice fetch(Layout layout, int offset, const global STATE* primal, const global STATE* dual,
                   const global STATE* start, const global STATE* data_term) {
  Bundle unknowns[3];
  FOR_EACH_COMPONENT(number, 2) unknowns[number].all = *(const global bundle*)BUNDLE(dual, number);
  unknowns[2].all = *(const global bundle*)BUNDLE(primal, 0);
  if (start)
    FOR_EACH_AXIS(c) unknowns[2].part[1 + c] = *(const global stored*)(start + (size_t)c * layout.plane + offset);
  Slice slice;
  FOR_EACH_COMPONENT(c, DATA_PLANES)
    slice.data[c] = *(const global stored*)(data_term + (size_t)c * layout.plane + offset);
  FOR_EACH_COMPONENT(c, 9) slice.p[c] = widened(unknowns[c / 4].part[c % 4]);
  FOR_EACH_AXIS(c) slice.y[c] = widened(unknowns[2].part[1 + c]);
  return slice;
}

INLINE void put(Layout layout, int offset, Slice slice, global STATE* primal, global STATE* dual) {
  Bundle unknowns[3];
  FOR_EACH_COMPONENT(c, 9) unknowns[c / 4].part[c % 4] = narrowed(slice.p[c]);
  FOR_EACH_AXIS(c) unknowns[2].part[1 + c] = narrowed(slice.y[c]);
  FOR_EACH_COMPONENT(number, 2) *(global bundle*)BUNDLE(dual, number) = unknowns[number].all;
  *(global bundle*)BUNDLE(primal, 0) = unknowns[2].all;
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
INLINE Slice advance(Layout layout, Steps steps, Site site, Slice slice, Slice* behind, floatN ahead_behind[3],
                     local Shared* shared) {
  const int item = item_number();
  Slice finished = *behind;
  floatN ahead[3];
  FOR_EACH_AXIS(c) {
    shared->p_x_last[c][item + 1] = lane_of(slice.p[c], LANES - 1);
    shared->p_y[c][item + GROUP_X] = slice.p[3 + c];
    shared->ahead_first[c][item] = lane_of(ahead_behind[c], 0);
    shared->ahead[c][item] = ahead_behind[c];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  floatN change[9];
  FOR_EACH_AXIS(c) {
    const floatN before[3] = {shifted(slice.p[c], -1, shared->p_x_last[c][item]), shared->p_y[c][item],
                              finished.p[6 + c]};
    FOR_EACH_AXIS(axis)
      change[3 * axis + c] = slice.p[3 * axis + c] - if_neighbour(layout, site, axis, -1, before[axis], 0.0f);
  }
  floatN data[DATA_PLANES];
  FOR_EACH_COMPONENT(c, DATA_PLANES) data[c] = widened(slice.data[c]);
  primal_update(slice.y, ahead, change, data, steps);
  --site.at[2];
  FOR_EACH_AXIS(c) {
    const floatN after[3] = {shifted(ahead_behind[c], 1, shared->ahead_first[c][item + 1]),
                             shared->ahead[c][item + GROUP_X], ahead[c]};
    FOR_EACH_AXIS(axis) change[3 * axis + c] = if_neighbour(layout, site, axis, 1, after[axis] - ahead_behind[c], 0.0f);
  }
  dual_update(finished.p, change, steps);
  *behind = slice;
  FOR_EACH_AXIS(c) ahead_behind[c] = ahead[c];
  return finished;
}

// Each work-group serves `slices` slices. The first pass gets the base as `start`. The
// last gets it as `step`, and turns it into y − base.
KERNEL iterate(Layout layout, PassSteps steps, int slices, const global STATE* restrict data_term,
               const global STATE* restrict primal, const global STATE* restrict dual,
               const global STATE* restrict start, global STATE* restrict step, global STATE* restrict new_primal,
               global STATE* restrict new_dual) {
  // Double buffering needs only one barrier for each iteration.
  local Shared shared[DEPTH > 1 ? 2 : 1];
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
  for (int z = lead_in; z < end + DEPTH; ++z) {
    Slice slice = fetch(layout, column + min(z, layout.size[2] - 1) * layout.slice, primal, dual, start, data_term);
    FOR_EACH_COMPONENT(stage, DEPTH) {
      const Site site = site_at(layout, x, y, z - stage);
      slice = advance(layout, steps.of[stage], site, slice, &behind[stage], ahead_behind[stage], &shared[stage % 2]);
    }
    if (DEPTH % 2 == 1) barrier(CLK_LOCAL_MEM_FENCE);
    if (stores && z - DEPTH >= first) {
      const Site site = site_at(layout, x, y, z - DEPTH);
      put(layout, site.offset, slice, new_primal, new_dual);
      if (step) {
        floatN base[3];
        FOR_EACH_AXIS(c) base[c] = LOAD(step, layout, c, site);
        FOR_EACH_AXIS(c) STORE(step, layout, c, site, slice.y[c] - base[c]);
      }
    }
  }
}
