// A Gaussian blur along all three axes in one pass over memory: x from global memory, y from __local memory, and z
// in registers while the work-group marches along it. target = own_share·source + blurred_share·blurred.
#include "sites.cl"

#define TAPS (2 * RADIUS + 1)
#define SIDE_VECTORS ((RADIUS + LANES - 1) / LANES)
#define SHARED_ROWS (GROUP_Y + 2 * RADIUS)
#if GROUP_Z != 1
#error "the work-group must be one slice"
#endif

// By distance from the centre, for up to eight voxels. Mirrored in src/ops/image/blur.cpp.
typedef struct {
  float along[3 * 9];
} Weights;

INLINE float weight(Weights weights, int axis, int tap) {
  return weights.along[9 * axis + (tap < RADIUS ? RADIUS - tap : tap - RADIUS)];
}

INLINE floatN blur_row(Layout layout, Weights weights, Plane source, Site site) {
  float values[(2 * SIDE_VECTORS + 1) * LANES];
  FOR_EACH_COMPONENT(vector, 2 * SIDE_VECTORS + 1) {
    const int shift = (vector - SIDE_VECTORS) * LANES;
    const intN x = index_along(site, 0) + shift;
    const FloatLanes loaded = {x >= 0 && x < layout.size[0] ? load_lanes(source, site.offset + shift) : (floatN)(0.0f)};
    FOR_EACH_COMPONENT(lane, LANES) values[vector * LANES + lane] = loaded.lane[lane];
  }
  FloatLanes sum = {0.0f};
  FOR_EACH_COMPONENT(tap, TAPS) {
    FOR_EACH_COMPONENT(lane, LANES)
      sum.lane[lane] += weight(weights, 0, tap) * values[SIDE_VECTORS * LANES - RADIUS + tap + lane];
  }
  return sum.all;
}

// Each work-group serves `slices` slices of one component. The scales renormalise at the borders.
KERNEL blur_march(Layout layout, int components, int slices, Weights weights, const global float* restrict scale_x,
                  const global float* restrict scale_y, const global float* restrict scale_z, float own_share,
                  float blurred_share, const global SOURCE* restrict source, global TARGET* restrict target) {
  local floatN rows[2][SHARED_ROWS][GROUP_X];
  const int component = (int)get_group_id(2) % components;
  const int first = (int)get_group_id(2) / components * slices;
  const int end = min(first + slices, layout.size[2]);
  const int own_x = get_local_id(0);
  const int own_y = get_local_id(1);
  const int x = (int)get_global_id(0) * LANES;
  const int y = get_global_id(1);
  const bool stores = x < layout.size[0] && y < layout.size[1];
  const floatN scale = stores ? blurred_share * scale_y[y] * *(const global floatN*)(scale_x + x) : (floatN)(0.0f);

  // pending[i] is the sum so far for the slice z − RADIUS + i.
  floatN pending[TAPS] = {0.0f};
  for (int z = max(first - RADIUS, 0); z < end + RADIUS; ++z) {
    FOR_EACH_COMPONENT(round, (SHARED_ROWS + GROUP_Y - 1) / GROUP_Y) {
      const int row = round * GROUP_Y + own_y;
      const Site site = site_at(layout, x, y + round * GROUP_Y - RADIUS, z);
      if (row < SHARED_ROWS) {
        rows[z % 2][row][own_x] = site.inside && site.at[1] >= 0
                                      ? blur_row(layout, weights, PLANE(source, layout, component), site)
                                      : (floatN)(0.0f);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    floatN in_plane = 0.0f;
    FOR_EACH_COMPONENT(tap, TAPS) in_plane += weight(weights, 1, tap) * rows[z % 2][own_y + tap][own_x];
    FOR_EACH_COMPONENT(tap, TAPS - 1) pending[tap] = pending[tap + 1] + weight(weights, 2, tap) * in_plane;
    pending[TAPS - 1] = weight(weights, 2, TAPS - 1) * in_plane;
    if (stores && z - RADIUS >= first) {
      const Site site = site_at(layout, x, y, z - RADIUS);
      floatN value = scale * scale_z[z - RADIUS] * pending[0];
      if (own_share != 0.0f) value += own_share * LOAD(source, layout, component, site);
      STORE(target, layout, component, site, value);
    }
  }
}
