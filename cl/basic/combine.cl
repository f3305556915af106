// target = a·first + b·second; the target may be one of them.
#include "sites.cl"

KERNEL combine(Layout layout, int components, float a, const global FIRST* first, float b, const global SECOND* second,
               global TARGET* target) {
  for (int c = 0; c < components; ++c) {
    FOR_EACH_SITE(site, layout) {
      STORE(target, layout, c, site, a * LOAD(first, layout, c, site) + b * LOAD(second, layout, c, site));
    }
  }
}
