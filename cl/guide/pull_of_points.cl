// Spreads the ways of scattered points over the voxels around them, with the triweight kernel (1 − s²)³.
#include "sites.cl"

// Mirrors PointPull in src/ops/guide/pull.h.
typedef struct {
  float position[3];
  float way[3];
} PointPull;

// The points are sorted by z.
INLINE int first_above(const global PointPull* points, int count, float z) {
  int low = 0;
  int high = count;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (points[middle].position[2] > z) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

KERNEL pull_of_points(Layout layout, PerAxis radius, int count, const global PointPull* restrict points,
                      global float* restrict way, global float* restrict weight) {
  FOR_EACH_SITE(site, layout) {
    floatN sum[3] = {0.0f, 0.0f, 0.0f};
    floatN total = 0.0f;
    const float z = (float)site.at[2];
    const int end = first_above(points, count, z + radius.along[2]);
    for (int i = first_above(points, count, z - radius.along[2]); i < end; ++i) {
      if (fabs((float)site.at[1] - points[i].position[1]) >= radius.along[1]) continue;
      floatN apart[3];
      FOR_EACH_AXIS(axis)
        apart[axis] = (to_float(index_along(site, axis)) - points[i].position[axis]) / radius.along[axis];
      const floatN nearness = max_of(1.0f - dot3(apart, apart), 0.0f);
      const floatN share = nearness * nearness * nearness;
      total += share;
      FOR_EACH_AXIS(c) sum[c] += share * points[i].way[c];
    }
    FOR_EACH_AXIS(c) STORE(way, layout, c, site, sum[c] / max_of(total, 1.0f));
    STORE(weight, layout, 0, site, min_of(total, 1.0f));
  }
}
