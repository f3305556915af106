// The gradient of one component along the world's axes, by central differences.
#include "stencil.cl"

KERNEL world_gradient(Layout layout, int component, Map to_world, const global float* restrict field,
                      global float* restrict gradient) {
  STENCIL(u, PLANE(field, layout, component), layout, 1, ALL_AROUND);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    floatN per_voxel[3];
    floatN per_millimetre[3];
    FOR_EACH_AXIS(axis) per_voxel[axis] = central_difference(u, layout, 0, site, axis);
    apply_map(to_world, per_voxel, per_millimetre);
    FOR_EACH_AXIS(axis) STORE(gradient, layout, axis, site, per_millimetre[axis]);
  }
}
