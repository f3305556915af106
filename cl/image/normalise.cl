// Scales intensities to 0..1 and clamps them.
#include "sites.cl"

KERNEL normalise(Layout layout, float low, float per_range, const global float* restrict source,
                 global TARGET* restrict target) {
  FOR_EACH_SITE(site, layout) {
    STORE(target, layout, 0, site, clamp_to((LOAD(source, layout, 0, site) - low) * per_range, 0.0f, 1.0f));
  }
}
