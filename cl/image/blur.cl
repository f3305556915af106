// One pass of a Gaussian blur along `axis`. Taps outside the volume are left out, and `scale` renormalises.
// AXIS is the same, except that without TILES the build for y serves z too.
#include "sites.cl"

INLINE int along(const int values[3], int axis) { return AXIS == 0 ? values[0] : axis == 1 ? values[1] : values[2]; }

#if TILES
#define TILE_ALONG (AXIS == 0 ? TILE_X : AXIS == 1 ? TILE_Y : TILE_Z)
#define TILE_CELLS (TILE_X * TILE_Y * TILE_Z)
#define CELL_STRIDE (AXIS == 0 ? 1 : AXIS == 1 ? TILE_X : TILE_X * TILE_Y)

INLINE int cell_of(Site site) {
  return ((site.at[2] - tile_origin(2)) * TILE_Y + site.at[1] - tile_origin(1)) * TILE_X + site.at[0] - tile_origin(0);
}

// The halo may be wider than __local memory, so it passes through in pieces of one tile.
INLINE void blur_tile(Layout layout, int radius, const global float* weights, Plane source, local float* cells,
                      floatN sums[TURNS][BATCH]) {
  const int end = min(tile_origin(AXIS) + TILE_ALONG + radius, layout.size[AXIS]);
  for (int piece = max(tile_origin(AXIS) - radius, 0); piece < end; piece += TILE_ALONG) {
    // Where the tile overhangs the volume, work-items without a site still have halo voxels to fetch.
    FOR_EACH_COMPONENT(turn, TURNS) {
      const Site site = site_in_turn(layout, tile_origin(2), turn);
      int at[3] = {site.at[0], site.at[1], site.at[2]};
      at[AXIS] += piece - tile_origin(AXIS);
      const Site tap = site_at(layout, at[0], at[1], at[2]);
      FOR_EACH_COMPONENT(c, BATCH)
        cells[c * TILE_CELLS + cell_of(site)] =
            tap.inside ? load_one(later_plane(source, layout, c), tap.offset) : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_COMPONENT(turn, TURNS) {
      const Site site = site_in_turn(layout, tile_origin(2), turn);
      const int line = cell_of(site) - (site.at[AXIS] - tile_origin(AXIS)) * CELL_STRIDE;
      FOR_EACH_COMPONENT(i, TILE_ALONG) {
        const uint tap = piece + i + radius - site.at[AXIS];
        if (tap > 2 * (uint)radius) continue;
        FOR_EACH_COMPONENT(c, BATCH) sums[turn][c] += weights[tap] * cells[c * TILE_CELLS + line + i * CELL_STRIDE];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
#elif AXIS == 0 && LANES == 4
// GPUs split an unaligned vector into scalar loads, so each aligned one is loaded once, and spread over the sums.
INLINE void blur_site(Layout layout, int axis, int radius, const global float* weights, Plane source, Site site,
                      floatN sums[BATCH]) {
  const int own = along(site.at, axis);
  const int end = min(own + LANES + radius, layout.size[0]);
  for (int index = max(own - radius, 0) / LANES * LANES; index < end; index += LANES) {
    FOR_EACH_COMPONENT(c, BATCH) {
      const floatN loaded = load_lanes(later_plane(source, layout, c), site.offset + index - own);
      const FloatLanes values = {index + lane_numbers() < layout.size[0] ? loaded : (floatN)(0.0f)};
      FOR_EACH_COMPONENT(lane, LANES) sums[c] += vload4(0, weights + radius + own - index - lane) * values.lane[lane];
    }
  }
}
#else
// The loop counts voxels, not signed distances: NVIDIA's assembler for Hopper drops a negation inside nested max().
INLINE void blur_site(Layout layout, int axis, int radius, const global float* weights, Plane source, Site site,
                      floatN sums[BATCH]) {
  const int own = along(site.at, axis);
  const int stride = AXIS == 0 ? 1 : axis == 1 ? layout.row : layout.slice;
  const int first = max(own - radius, AXIS == 0 ? 1 - LANES : 0);
  const int end = min(own + radius + 1, along(layout.size, axis));
  for (int index = first; index < end; ++index) {
    const int offset = site.offset + (index - own) * stride;
    const intN x = index + lane_numbers();
    FOR_EACH_COMPONENT(c, BATCH) {
      const Plane plane = later_plane(source, layout, c);
      const floatN value = AXIS > 0                       ? load_lanes(plane, offset)
                           : x >= 0 && x < layout.size[0] ? load_unaligned(plane, offset)
                                                          : (floatN)(0.0f);
      sums[c] += weights[index - own + radius] * value;
    }
  }
}
#endif

INLINE floatN scale_at(const global float* scale, Site site, int axis) {
  return AXIS == 0 ? *(const global floatN*)(scale + site.at[0]) : (floatN)(scale[along(site.at, axis)]);
}

// Zeros before and after the weights. Mirrored in src/ops/image/blur.cpp.
#define WEIGHT_MARGIN 8

// BATCH components at a time, whose sums do not wait for each other.
KERNEL blur(Layout layout, int components, int axis, int radius, const global float* restrict padded_weights,
            const global float* restrict scale, const global SOURCE* restrict source, global TARGET* restrict target) {
  const global float* weights = padded_weights + WEIGHT_MARGIN;
#if TILES
  local float cells[BATCH * TILE_CELLS];
#endif
  for (int first = 0; first < components; first += BATCH) {
#if TILES
    floatN tile_sums[TURNS][BATCH] = {{0.0f}};
    blur_tile(layout, radius, weights, PLANE(source, layout, first), cells, tile_sums);
#endif
    FOR_EACH_SITE(site, layout) {
#if TILES
      const floatN* sums = tile_sums[turn];
#else
      floatN sums[BATCH] = {0.0f};
      blur_site(layout, axis, radius, weights, PLANE(source, layout, first), site, sums);
#endif
      FOR_EACH_COMPONENT(c, BATCH) STORE(target, layout, first + c, site, sums[c] * scale_at(scale, site, axis));
    }
  }
}
