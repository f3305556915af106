// A Gaussian blur along all three axes in one pass over memory: x from global memory, y from __local memory, and z
// in registers while the work-group marches along it.
//
// The kernel that includes this first defines what is blurred and what becomes of it:
//   INPUTS, SUMS    how many planes are read, and how many values are made of them and blurred
//   Pass            its own arguments
//   input_plane(), summands(), finish()
#ifndef MARCH_CL
#define MARCH_CL

#include "sites.cl"

#define TAPS (2 * RADIUS + 1)
#define SIDE_VECTORS ((RADIUS + LANES - 1) / LANES)
#define SHARED_ROWS (GROUP_Y + 2 * RADIUS)
#define ROUNDS ((SHARED_ROWS + GROUP_Y - 1) / GROUP_Y)
#if GROUP_Z != 1
#error "the work-group must be one slice"
#endif

// Mirrors MarchingBlur::Constants in src/ops/image/blur.h.
#define DISTANCES 11
typedef struct {
  int slices;                    // That each work-group serves.
  int first_scale[3];            // Where each axis starts in the table of scales, which renormalise at the borders.
  float weights[3 * DISTANCES];  // By axis and by distance from the centre.
} March;

typedef struct {
  floatN rows[2][SUMS][SHARED_ROWS][GROUP_X];
} MarchRows;

// A site's part of a row, with the vectors on both sides that its taps reach.
typedef struct {
  FloatLanes vectors[INPUTS][2 * SIDE_VECTORS + 1];
} Run;

INLINE float tap_weight(March march, int axis, int tap) {
  return march.weights[DISTANCES * axis + (tap < RADIUS ? RADIUS - tap : tap - RADIUS)];
}

// Outside the volume it reads the nearest row, so that no branch comes between the loads and the work that hides them.
INLINE Run fetch_run(Layout layout, Pass pass, int x, int y, int z) {
  const int row = offset_of(layout, 0, clamp(y, 0, layout.size[1] - 1), min(z, layout.size[2] - 1));
  Run run;
  FOR_EACH_COMPONENT(vector, 2 * SIDE_VECTORS + 1) {
    // Plain rows may be overrun into the margin, and then all vectors share one address.
    const int start = min(x, layout.row - LANES) + (vector - SIDE_VECTORS) * LANES;
    const int offset = row + X_OFFSET(layout, BRICKS ? clamp(start, 0, layout.row - LANES) : start);
    FOR_EACH_COMPONENT(input, INPUTS) run.vectors[input][vector].all = load_lanes(input_plane(pass, input), offset);
  }
  return run;
}

INLINE void blur_run(Layout layout, March march, Run run, int x, floatN blurred[SUMS]) {
  FloatLanes sums[SUMS];
  FOR_EACH_COMPONENT(sum, SUMS) sums[sum].all = 0.0f;
  FOR_EACH_COMPONENT(voxel, LANES + 2 * RADIUS) {
    const int place = SIDE_VECTORS * LANES - RADIUS + voxel;
    const bool exists = (uint)(x - RADIUS + voxel) < (uint)layout.size[0];
    float inputs[INPUTS];
    float values[SUMS];
    FOR_EACH_COMPONENT(input, INPUTS)
      inputs[input] = exists ? run.vectors[input][place / LANES].lane[place % LANES] : 0.0f;
    summands(inputs, values);
    FOR_EACH_COMPONENT(lane, LANES) {
      if (voxel < lane || voxel - lane >= TAPS) continue;
      FOR_EACH_COMPONENT(sum, SUMS) sums[sum].lane[lane] += tap_weight(march, 0, voxel - lane) * values[sum];
    }
  }
  FOR_EACH_COMPONENT(sum, SUMS) blurred[sum] = sums[sum].all;
}

// `part` is the number of the run of slices that this work-group serves.
INLINE void march_through(Layout layout, March march, int part, const global float* scales, Pass pass,
                          local MarchRows* shared) {
  const int first = part * march.slices;
  const int end = min(first + march.slices, layout.size[2]);
  const int own_x = get_local_id(0);
  const int own_y = get_local_id(1);
  const int x = (int)get_global_id(0) * LANES;
  const int y = get_global_id(1);
  const bool stores = x < layout.size[0] && y < layout.size[1];
  const floatN scale = stores ? scales[march.first_scale[1] + y] * *(const global floatN*)(scales + x) : (floatN)(0.0f);

  // pending[sum][i] is the sum so far for the slice z − RADIUS + i.
  floatN pending[SUMS][TAPS] = {{0.0f}};
  const int lead_in = max(first - RADIUS, 0);
  // A turn finishes slice z while the next one is on its way from memory.
  for (int z = lead_in - 1; z < end + RADIUS; ++z) {
    Run runs[ROUNDS];
    FOR_EACH_COMPONENT(round, ROUNDS) runs[round] = fetch_run(layout, pass, x, y + round * GROUP_Y - RADIUS, z + 1);
    const bool has_slice = z >= lead_in && z < layout.size[2];
    FOR_EACH_COMPONENT(sum, SUMS) {
      floatN in_plane = 0.0f;
      if (has_slice) {
        FOR_EACH_COMPONENT(tap, TAPS)
          in_plane += tap_weight(march, 1, tap) * shared->rows[z & 1][sum][own_y + tap][own_x];
      }
      FOR_EACH_COMPONENT(tap, TAPS - 1)
        pending[sum][tap] = pending[sum][tap + 1] + tap_weight(march, 2, tap) * in_plane;
      pending[sum][TAPS - 1] = tap_weight(march, 2, TAPS - 1) * in_plane;
    }
    if (stores && z - RADIUS >= first) {
      floatN blurred[SUMS];
      FOR_EACH_COMPONENT(sum, SUMS) blurred[sum] = scale * scales[march.first_scale[2] + z - RADIUS] * pending[sum][0];
      finish(pass, site_at(layout, x, y, z - RADIUS), blurred);
    }
    FOR_EACH_COMPONENT(round, ROUNDS) {
      const int row = round * GROUP_Y + own_y;
      if (row >= SHARED_ROWS || z + 1 >= layout.size[2]) continue;
      const bool exists = (uint)(y + round * GROUP_Y - RADIUS) < (uint)layout.size[1];
      floatN blurred[SUMS];
      blur_run(layout, march, runs[round], x, blurred);
      FOR_EACH_COMPONENT(sum, SUMS) shared->rows[(z + 1) & 1][sum][row][own_x] = exists ? blurred[sum] : (floatN)(0.0f);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif
