// Limits the step v to a length of `cap`, and puts it before the field: u(x) ← v(x) + u(x + v(x)).
#include "sample.cl"

// With `follow` 0, the step is simply added.
KERNEL compose(Layout layout, PerAxis follow, float cap, const global STATE* restrict step,
               const global float* restrict field, global float* restrict composed) {
  FOR_EACH_SITE(site, layout) {
    floatN v[3];
    floatN position[3];
    FOR_EACH_AXIS(axis) v[axis] = LOAD(step, layout, axis, site);
    const floatN scale = min_of(cap * inverse_root(dot3(v, v)), 1.0f);
    FOR_EACH_AXIS(axis) {
      v[axis] *= scale;
      position[axis] = to_float(index_along(site, axis)) + follow.along[axis] * v[axis];
    }
    const Cell cell = cell_at(layout, position);
    FOR_EACH_AXIS(axis) {
      STORE(composed, layout, axis, site, v[axis] + sample_linear(PLANE(field, layout, axis), layout, cell));
    }
  }
}
