// The primal step: y follows the divergence of p, then the data term.
#include "stencil.cl"
#include "tvl1.cl"

// In the last iteration, `primal` holds the base, and gets y − base.
KERNEL flow(Layout layout, Steps steps, int is_last, const global STATE* restrict dual,
            const global STATE* restrict data_term, const global STATE* previous, global STATE* primal,
            global STATE* restrict extrapolated) {
  STENCIL(dual_x, PLANE(dual, layout, 0), layout, 3, BEHIND(0));
  STENCIL(dual_y, PLANE(dual, layout, 3), layout, 3, BEHIND(1));
  STENCIL(dual_z, PLANE(dual, layout, 6), layout, 3, BEHIND(2));
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    // p is zero at an axis's last voxel, as the forward difference is; that makes the divergence the gradient's
    // negative adjoint.
    floatN change[9];
    FOR_EACH_AXIS(axis) {
      const Stencil p = axis == 0 ? dual_x : axis == 1 ? dual_y : dual_z;
      FOR_EACH_AXIS(c) {
        change[3 * axis + c] =
            here(p, c, site) - if_neighbour(layout, site, axis, -1, beside(p, c, site, axis, -1), 0.0f);
      }
    }
    floatN data[DATA_PLANES];
    floatN y[3];
    floatN ahead[3];
    FOR_EACH_COMPONENT(c, DATA_PLANES) data[c] = LOAD(data_term, layout, c, site);
    FOR_EACH_AXIS(c) y[c] = LOAD(previous, layout, c, site);
    primal_update(y, ahead, change, data, steps);
    if (is_last)
      FOR_EACH_AXIS(c) y[c] -= LOAD(primal, layout, c, site);
    FOR_EACH_AXIS(c) {
      STORE(primal, layout, c, site, y[c]);
      STORE(extrapolated, layout, c, site, ahead[c]);
    }
  }
}
