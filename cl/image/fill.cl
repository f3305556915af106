// Gives each missing voxel the value of the nearest present one, by city-block distance. One launch sweeps every
// line along one axis, both ways; the three axes in turn reach the whole volume (Rosenfeld and Pfaltz, 1966).
#include "sites.cl"

// `lines` is the layout with that axis cut to one voxel. The first sweep starts the distances.
KERNEL fill(Layout lines, Layout layout, int axis, float spacing, int is_first, global float* restrict values,
            global float* restrict distances) {
  FOR_EACH_SITE(site, lines) {
    for (int x = site.at[0]; x < min(site.at[0] + LANES, lines.size[0]); ++x) {
      const int length = axis == 0 ? layout.size[0] : axis == 1 ? layout.size[1] : layout.size[2];
      float nearest = NAN;
      float distance = INFINITY;
      for (int visit = 0; visit < 2 * length; ++visit) {
        const int i = visit < length ? visit : 2 * length - 1 - visit;
        const int offset = offset_of(layout, axis == 0 ? i : x, axis == 1 ? i : site.at[1], axis == 2 ? i : site.at[2]);
        const float value = values[offset];
        const float known = !is_first || visit >= length ? distances[offset] : fabs(value) < INFINITY ? 0.0f : INFINITY;
        distance += spacing;
        if (known <= distance) {
          distance = known;
          nearest = value;
        }
        values[offset] = nearest;
        distances[offset] = distance;
      }
    }
  }
}
