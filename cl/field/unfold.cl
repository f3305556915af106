// Where the Jacobian falls below `least`, moves the field towards its neighbours' mean. `relaxed` holds the field
// already, so that everywhere else only the determinants are read.
#include "neighbourhood.cl"

// So few sites need their neighbours that a tile is not worth staging.
INLINE floatN rarely_beside(Plane plane, Layout layout, Site site, int axis, int step) {
#if TILES
  site.at[axis] = clamp(site.at[axis] + step, 0, layout.size[axis] - 1);
  return load_one(plane, offset_of(layout, site.at[0], site.at[1], site.at[2]));
#else
  STENCIL(values, plane, layout, 1, ALL_AROUND);
  return beside(values, 0, site, axis, step);
#endif
}

// `share` is each neighbour's weight in that mean.
KERNEL unfold(Layout layout, PerAxis share, float least, const global float* restrict determinants,
              const global float* restrict field, global float* restrict relaxed) {
  STENCIL(jacobian, PLANE(determinants, layout, 0), layout, 1, ALL_AROUND);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    const FloatLanes strength = {0.8f * clamp_to(2.0f / least * (least - least_around(jacobian, site)), 0.0f, 1.0f)};
    bool is_needed = false;
    FOR_EACH_COMPONENT(lane, LANES) is_needed |= strength.lane[lane] > 0.0f;
    if (!is_needed) continue;
    FOR_EACH_AXIS(c) {
      const Plane u = PLANE(field, layout, c);
      const floatN own = load_lanes(u, site.offset);
      floatN pull = 0.0f;
      FOR_EACH_AXIS(axis) {
        pull += share.along[axis] *
                ((rarely_beside(u, layout, site, axis, -1) - own) + (rarely_beside(u, layout, site, axis, 1) - own));
      }
      STORE(relaxed, layout, c, site, own + strength.all * pull);
    }
  }
}
