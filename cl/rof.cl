// The dual step of total variation (Rudin, Osher and Fatemi, 1992): p ascends along the gradient of the extrapolated y.
#include "stencil.cl"
#include "tvl1.cl"

#ifndef TGV
#define TGV 0
#endif

// With TGV, only what the extrapolated `slope` leaves of the gradient counts; see tgv.cl. Otherwise that is null.
KERNEL rof(Layout layout, Steps steps, const global STATE* restrict extrapolated, float slope_step,
           const global float* restrict slope, global STATE* restrict dual) {
  STENCIL(y, PLANE(extrapolated, layout, 0), layout, 3, ALL_AHEAD);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    floatN p[9];
    floatN change[9];
    FOR_EACH_COMPONENT(entry, 9) {
      p[entry] = LOAD(dual, layout, entry, site);
      if (TGV) p[entry] -= slope_step * LOAD(slope, layout, entry, site);
      change[entry] = forward_difference(y, entry % 3, site, entry / 3);
    }
    dual_update(p, change, steps);
    FOR_EACH_COMPONENT(entry, 9) STORE(dual, layout, entry, site, p[entry]);
  }
}
