#ifndef RESIDUAL_CL
#define RESIDUAL_CL

#include "stencil.cl"
#include "trust.cl"
#include "windows.cl"

// Stores the difference between the standardised images as a residual that is linear in y = base + step.
// `gradient_scale` is 1/h, or 0 along an axis without motion.
INLINE void store_residual(Layout layout, Site site, PerAxis gradient_scale, Stencil f, Stencil w,
                           const floatN fit[COEFFICIENTS], const global STATE* warped, const global STATE* base,
                           global STATE* data_term) {
  const floatN trust = weight_of_residual(LOAD(warped, layout, 1, site));
  floatN residual = trust * (fit[GAIN_W] * here(w, 0, site) - fit[GAIN_F] * here(f, 0, site) - fit[SHIFT]);
  floatN gradient[3];
  FOR_EACH_AXIS(axis) {
    gradient[axis] = 0.5f * gradient_scale.along[axis] * trust *
                     (fit[GAIN_F] * central_difference(f, layout, 0, site, axis) +
                      fit[GAIN_W] * central_difference(w, layout, 0, site, axis));
    residual -= gradient[axis] * LOAD(base, layout, axis, site);
  }
  FOR_EACH_AXIS(axis) STORE(data_term, layout, axis, site, gradient[axis]);
  STORE(data_term, layout, 3, site, residual);
}

#endif
