// Changes a field's units and axes, and adds an affine part: target = of_vector·u + of_index·(x, y, z, 1).
#include "sites.cl"

KERNEL map_field(Layout layout, Map of_vector, Map of_index, const global float* source, global float* target) {
  FOR_EACH_SITE(site, layout) {
    floatN u[3];
    floatN index[3];
    FOR_EACH_AXIS(axis) {
      u[axis] = LOAD(source, layout, axis, site);
      index[axis] = to_float(index_along(site, axis));
    }
    floatN turned[3];
    floatN affine[3];
    apply_map(of_vector, u, turned);
    apply_map(of_index, index, affine);
    FOR_EACH_AXIS(axis) STORE(target, layout, axis, site, turned[axis] + affine[axis]);
  }
}
