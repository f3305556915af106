// Blends scattered displacements into a field by inverse distance weighting (Shepard, 1968), with the sixth power.
#include "sites.cl"

// Mirrors Seed in src/ops/search/match.h.
typedef struct {
  float position[3];
  float displacement[3];
} Seed;

// The first `movers` seeds pull the field towards their displacements, and the others hold it as it is.
// `inertia` is a constant weight for the present field, so that the field is unchanged far from all seeds.
KERNEL seed(Layout layout, PerAxis spacing, int movers, int count, float inertia, const global Seed* restrict seeds,
            global float* restrict field) {
  FOR_EACH_SITE(site, layout) {
    floatN pull[3] = {0.0f, 0.0f, 0.0f};
    floatN moving_weight = 0.0f;
    floatN weight_sum = inertia;
    for (int i = 0; i < count; ++i) {
      floatN apart[3];
      FOR_EACH_AXIS(axis)
        apart[axis] = spacing.along[axis] * (to_float(index_along(site, axis)) - seeds[i].position[axis]);
      const floatN squared = 4.0f + dot3(apart, apart);
      const floatN weight = quotient(1.0f, squared * squared * squared);
      weight_sum += weight;
      if (i >= movers) continue;
      moving_weight += weight;
      FOR_EACH_AXIS(c) pull[c] += weight * seeds[i].displacement[c];
    }
    FOR_EACH_AXIS(c) {
      const floatN u = LOAD(field, layout, c, site);
      STORE(field, layout, c, site, u + (pull[c] - moving_weight * u) / weight_sum);
    }
  }
}
