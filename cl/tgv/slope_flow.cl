// The primal step of the slope: s follows p and the divergence of q.
#include "tgv.cl"

#define BEHIND_ALL_BUT(axis) (BEHIND(((axis) + 1) % 3) | BEHIND(((axis) + 2) % 3))

KERNEL slope_flow(Layout layout, SlopeSteps steps, const global STATE* restrict dual,
                  const global float* restrict curvature_dual, global float* restrict slope,
                  global float* restrict extrapolated) {
  STENCIL(xx, PLANE(curvature_dual, layout, PURE(0, 0)), layout, 1, AHEAD(0));
  STENCIL(yy, PLANE(curvature_dual, layout, PURE(0, 1)), layout, 1, AHEAD(1));
  STENCIL(zz, PLANE(curvature_dual, layout, PURE(0, 2)), layout, 1, AHEAD(2));
  STENCIL(yz, PLANE(curvature_dual, layout, MIXED(0, 0)), layout, 1, BEHIND_ALL_BUT(0));
  STENCIL(zx, PLANE(curvature_dual, layout, MIXED(0, 1)), layout, 1, BEHIND_ALL_BUT(1));
  STENCIL(xy, PLANE(curvature_dual, layout, MIXED(0, 2)), layout, 1, BEHIND_ALL_BUT(2));
  // __local memory holds the tile and halo of one component at a time.
  FOR_EACH_AXIS(c) {
    if (c > 0) {
      AWAIT_STENCILS();
      RESTAGE(xx, PLANE(curvature_dual, layout, PURE(c, 0)), layout, 1);
      RESTAGE(yy, PLANE(curvature_dual, layout, PURE(c, 1)), layout, 1);
      RESTAGE(zz, PLANE(curvature_dual, layout, PURE(c, 2)), layout, 1);
      RESTAGE(yz, PLANE(curvature_dual, layout, MIXED(c, 0)), layout, 1);
      RESTAGE(zx, PLANE(curvature_dual, layout, MIXED(c, 1)), layout, 1);
      RESTAGE(xy, PLANE(curvature_dual, layout, MIXED(c, 2)), layout, 1);
    }
    AWAIT_STENCILS();
    FOR_EACH_SITE(site, layout) {
      FOR_EACH_AXIS(axis) {
        // q is zero where E s is not defined, which makes this divergence the negative adjoint of E.
        const Stencil pure = axis == 0 ? xx : axis == 1 ? yy : zz;
        floatN pull =
            LOAD(dual, layout, 3 * axis + c, site) + steps.per_spacing[axis] * forward_difference(pure, 0, site, axis);
        FOR_EACH_COMPONENT(turn_to_other, 2) {
          const int other = (axis + 1 + turn_to_other) % 3;
          const Stencil mixed = axis + other == 3 ? yz : axis + other == 2 ? zx : xy;
          const floatN behind = if_neighbour(layout, site, other, -1, beside(mixed, 0, site, other, -1), 0.0f);
          pull += MIXED_SCALE * steps.per_spacing[other] * (here(mixed, 0, site) - behind);
        }
        const floatN before = LOAD(slope, layout, 3 * axis + c, site);
        STORE(slope, layout, 3 * axis + c, site, before + steps.primal_step * pull);
        STORE(extrapolated, layout, 3 * axis + c, site, before + 2.0f * steps.primal_step * pull);
      }
    }
  }
}
