// The two terms of the energy at each voxel: the Huber norms of the residual and of the gradient of y.
#include "stencil.cl"
#include "tvl1.cl"

KERNEL energy(Layout layout, PerAxis per_spacing, float huber_data, float huber_tv, const global STATE* restrict primal,
              const global STATE* restrict data_term, global float* restrict terms) {
  STENCIL(y, PLANE(primal, layout, 0), layout, 3, ALL_AHEAD);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    floatN residual = LOAD(data_term, layout, 3, site);
    floatN variation = 0.0f;
    FOR_EACH_AXIS(c) {
      residual += LOAD(data_term, layout, c, site) * here(y, c, site);
      FOR_EACH_AXIS(axis) {
        const floatN slope = per_spacing.along[axis] * forward_difference(y, c, site, axis);
        variation += slope * slope;
      }
    }
    STORE(terms, layout, 0, site, huber(fabs(residual), huber_data));
    STORE(terms, layout, 1, site, huber(sqrt(variation), huber_tv));
  }
}
