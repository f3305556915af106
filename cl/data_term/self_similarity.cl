// Turns twelve patch distances into features between 0 and 1, which do not depend on the contrast.
#include "features.cl"

// e^−x to within 0.003, for x up to FEATURES. PoCL's exp() would take most of the kernel's time.
INLINE floatN decay(floatN x) {
  floatN power = 1.0f - x / 128.0f;
  FOR_EACH_COMPONENT(doubling, 7) power *= power;
  return power;
}

KERNEL self_similarity(Layout layout, float eps_squared, global STATE* restrict features) {
  FOR_EACH_SITE(site, layout) {
    floatN distances[FEATURES];
    floatN least = INFINITY;
    floatN sum = 0.0f;
    FOR_EACH_COMPONENT(c, FEATURES) {
      distances[c] = LOAD(features, layout, c, site);
      least = min_of(least, distances[c]);
      sum += distances[c];
    }
    const floatN per_variance = 1.0f / (max_of(sum / FEATURES - least, 0.0f) + DISTANCE_SCALE * eps_squared);
    FOR_EACH_COMPONENT(c, FEATURES) STORE(features, layout, c, site, decay((distances[c] - least) * per_variance));
  }
}
