// One axis of the squared Euclidean distance transform: the least of source(i) + (spacing·(i − own index))² on a line.
#include "sites.cl"

KERNEL distance_along(Layout layout, int axis, int length, float spacing, const global float* restrict source,
                      global float* restrict target) {
  const Plane plane = PLANE(source, layout, 0);
  FOR_EACH_SITE(site, layout) {
    const floatN own =
        axis == 0 ? to_float(index_along(site, 0)) : (floatN)((float)(axis == 1 ? site.at[1] : site.at[2]));
    floatN least = INFINITY;
    for (int i = 0; i < length; ++i) {
      const int offset =
          offset_of(layout, axis == 0 ? i : site.at[0], axis == 1 ? i : site.at[1], axis == 2 ? i : site.at[2]);
      const floatN there = axis == 0 ? (floatN)(load_one(plane, offset)) : load_lanes(plane, offset);
      const floatN gap = spacing * (own - (float)i);
      least = min_of(there + gap * gap, least);
    }
    STORE(target, layout, 0, site, least);
  }
}
