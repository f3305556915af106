// The dual step of the slope: q ascends along the symmetrised gradient of the extrapolated s, and is projected onto the
// ball of radius α. Differences are taken only between slopes that exist, so an affine field costs nothing at a face.
#include "tgv.cl"

#define HALO_OF_SLOPE(axis) (BEHIND(axis) | AHEAD(((axis) + 1) % 3) | AHEAD(((axis) + 2) % 3))

INLINE void ascend(global float* dual, Layout layout, int plane, Site site, floatN change) {
  STORE(dual, layout, plane, site, LOAD(dual, layout, plane, site) + change);
}

KERNEL slope_rof(Layout layout, SlopeSteps steps, const global float* restrict extrapolated,
                 global float* restrict curvature_dual) {
  STENCIL(along_x, PLANE(extrapolated, layout, 0), layout, 1, HALO_OF_SLOPE(0));
  STENCIL(along_y, PLANE(extrapolated, layout, 3), layout, 1, HALO_OF_SLOPE(1));
  STENCIL(along_z, PLANE(extrapolated, layout, 6), layout, 1, HALO_OF_SLOPE(2));
  // __local memory holds the tile and halo of one component at a time.
  FOR_EACH_AXIS(c) {
    if (c > 0) {
      AWAIT_STENCILS();
      RESTAGE(along_x, PLANE(extrapolated, layout, c), layout, 1);
      RESTAGE(along_y, PLANE(extrapolated, layout, 3 + c), layout, 1);
      RESTAGE(along_z, PLANE(extrapolated, layout, 6 + c), layout, 1);
    }
    AWAIT_STENCILS();
    const Stencil s[3] = {along_x, along_y, along_z};
    FOR_EACH_SITE(site, layout) {
      FOR_EACH_AXIS(axis) {
        const floatN pure = steps.per_spacing[axis] * (here(s[axis], 0, site) - beside(s[axis], 0, site, axis, -1));
        ascend(curvature_dual, layout, PURE(c, axis), site,
               steps.dual_step * if_neighbour(layout, site, axis, 1, pure, 0.0f));
        const int a = (axis + 1) % 3;
        const int b = (axis + 2) % 3;
        // At the last voxel along a, s[a] is zero and so is the difference of s[b]; likewise along b.
        const floatN mixed = steps.per_spacing[b] * forward_difference(s[a], 0, site, b) +
                             steps.per_spacing[a] * forward_difference(s[b], 0, site, a);
        ascend(curvature_dual, layout, MIXED(c, axis), site, steps.dual_step * MIXED_SCALE * mixed);
      }
    }
  }
  FOR_EACH_SITE(site, layout) {
    floatN q[CURVATURE_PLANES];
    floatN length_squared = 0.0f;
    FOR_EACH_COMPONENT(entry, CURVATURE_PLANES) {
      q[entry] = LOAD(curvature_dual, layout, entry, site);
      length_squared += q[entry] * q[entry];
    }
    const floatN scale = min_of(steps.alpha * inverse_root(length_squared), 1.0f);
    FOR_EACH_COMPONENT(entry, CURVATURE_PLANES) STORE(curvature_dual, layout, entry, site, scale * q[entry]);
  }
}
