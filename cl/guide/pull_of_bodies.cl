// The way from a field to where an affine map of its own takes each numbered body.
#include "sites.cl"

// Mirrors BodyMotion in src/ops/guide/pull.h.
enum { MOTION_WEIGHT = 12, MOTION_FLOATS = 13 };

// `free_axes` is 0 along an axis without motion.
KERNEL pull_of_bodies(Layout layout, PerAxis free_axes, global float* restrict motions,
                      const global float* restrict bodies, const global float* restrict field,
                      global float* restrict way, global float* restrict weight) {
  const Plane table = plane_at((global char*)motions, false);
  FOR_EACH_SITE(site, layout) {
    const intN first = MOTION_FLOATS * truncated(unless_padding(layout, site, LOAD(bodies, layout, 0, site), 0.0f));
    const floatN counts = gather(table, first + MOTION_WEIGHT);
    FOR_EACH_AXIS(c) {
      floatN wanted = gather(table, first + 4 * c + 3);
      FOR_EACH_AXIS(axis) wanted += gather(table, first + 4 * c + axis) * to_float(index_along(site, axis));
      STORE(way, layout, c, site, counts * free_axes.along[c] * (wanted - LOAD(field, layout, c, site)));
    }
    STORE(weight, layout, 0, site, counts);
  }
}
