// Where the Jacobian falls below `least`, moves the field towards its neighbours' mean.
#include "neighbourhood.cl"

// `share` is each neighbour's weight in that mean.
KERNEL unfold(Layout layout, PerAxis share, float least, const global float* restrict determinants,
              const global float* restrict field, global float* restrict relaxed) {
  STENCIL(jacobian, PLANE(determinants, layout, 0), layout, 1, ALL_AROUND);
  STENCIL(u, PLANE(field, layout, 0), layout, 3, ALL_AROUND);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    const floatN strength = 0.8f * clamp_to(2.0f / least * (least - least_around(jacobian, site)), 0.0f, 1.0f);
    FOR_EACH_AXIS(c) {
      const floatN own = here(u, c, site);
      floatN pull = 0.0f;
      FOR_EACH_AXIS(axis) {
        pull += share.along[axis] * ((beside(u, c, site, axis, -1) - own) + (beside(u, c, site, axis, 1) - own));
      }
      STORE(relaxed, layout, c, site, own + strength * pull);
    }
  }
}
