// The compositive update u(x) ← v(x) + u(x + v(x)) (Vercauteren et al., 2009), with v limited to a length of `cap`.
#include "sample.cl"

// `follow` turns v into voxels. If it is 0, the update is additive: u ← u + v.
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
