// One pass of a Gaussian blur along AXIS. Taps outside the volume are left out, and `scale` renormalises.
#include "sites.cl"

#if TILES
#define TILE_ALONG (AXIS == 0 ? TILE_X : AXIS == 1 ? TILE_Y : TILE_Z)
#define CELL_STRIDE (AXIS == 0 ? 1 : AXIS == 1 ? TILE_X : TILE_X * TILE_Y)

INLINE int cell_of(Site site) {
  return ((site.at[2] - tile_origin(2)) * TILE_Y + site.at[1] - tile_origin(1)) * TILE_X + site.at[0] - tile_origin(0);
}

// The halo may be wider than __local memory, so it passes through in pieces of one tile.
INLINE void blur_tile(Layout layout, int radius, const global float* weights, Plane source, local float* cells,
                      real sums[TURNS]) {
  const int reach = (radius + TILE_ALONG - 1) / TILE_ALONG * TILE_ALONG;
  for (int shift = max(-reach, -tile_origin(AXIS)); shift <= reach && tile_origin(AXIS) + shift < layout.size[AXIS];
       shift += TILE_ALONG) {
    // Where the tile overhangs the volume, work-items without a site still have halo voxels to fetch.
    FOR_EACH_COMPONENT(turn, TURNS) {
      const Site site = site_in_turn(layout, tile_origin(2), turn);
      int at[3] = {site.at[0], site.at[1], site.at[2]};
      at[AXIS] += shift;
      const Site tap = site_at(layout, at[0], at[1], at[2]);
      cells[cell_of(site)] = tap.inside ? load_one(source, tap.offset) : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_COMPONENT(turn, TURNS) {
      const Site site = site_in_turn(layout, tile_origin(2), turn);
      const int own = site.at[AXIS] - tile_origin(AXIS);
      for (int tap = max(-radius, shift - own); tap <= min(radius, shift - own + TILE_ALONG - 1); ++tap) {
        sums[turn] += weights[radius + tap] * cells[cell_of(site) + (tap - shift) * CELL_STRIDE];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
#else
INLINE real blur_site(Layout layout, int radius, const global float* weights, Plane source, Site site) {
  const int first = max(-radius, -site.at[AXIS] - (AXIS == 0 ? LANES - 1 : 0));
  const int last = min(radius, layout.size[AXIS] - 1 - site.at[AXIS]);
  const bool near_border = AXIS == 0 && (site.at[0] < radius || site.at[0] + LANES + radius > layout.size[0]);
  real sum = 0.0f;
  if (near_border) {
    for (int tap = first; tap <= last; ++tap) {
      const whole x = index_along(site, 0) + tap;
      sum += weights[radius + tap] *
             (x >= 0 && x < layout.size[0] ? load_unaligned(source, site.offset + tap) : (real)(0.0f));
    }
  } else {
    const int stride = AXIS == 0 ? 1 : AXIS == 1 ? layout.row : layout.slice;
    for (int tap = first; tap <= last; ++tap) {
      const int offset = site.offset + tap * stride;
      sum += weights[radius + tap] * (AXIS == 0 ? load_unaligned(source, offset) : load_lanes(source, offset));
    }
  }
  return sum;
}
#endif

INLINE real scale_at(const global float* scale, Site site) {
  return AXIS == 0 ? *(const global real*)(scale + site.at[0]) : (real)(scale[site.at[AXIS]]);
}

KERNEL blur(Layout layout, int components, int radius, const global float* restrict weights,
            const global float* restrict scale, const global SOURCE* restrict source, global TARGET* restrict target) {
#if TILES
  local float cells[TILE_X * TILE_Y * TILE_Z];
#endif
  for (int component = 0; component < components; ++component) {
#if TILES
    real sums[TURNS];
    FOR_EACH_COMPONENT(turn, TURNS) sums[turn] = 0.0f;
    blur_tile(layout, radius, weights, PLANE(source, layout, component), cells, sums);
    FOR_EACH_SITE(site, layout) STORE(target, layout, component, site, sums[turn] * scale_at(scale, site));
#else
    FOR_EACH_SITE(site, layout) {
      const real sum = blur_site(layout, radius, weights, PLANE(source, layout, component), site);
      STORE(target, layout, component, site, sum * scale_at(scale, site));
    }
#endif
  }
}
