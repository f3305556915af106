// Turns the difference between the warped and the fixed image into a residual that is linear in y = base + step.
#include "residual.cl"

// Without coefficients, raw intensities are compared.
KERNEL linearise(Layout layout, PerAxis gradient_scale, const global STATE* restrict fixed,
                 const global STATE* restrict warped, const global STATE* restrict base, Stride stride,
                 Layout window_layout, const global float* restrict coefficients, global STATE* restrict data_term) {
  STENCIL(f, PLANE(fixed, layout, 0), layout, 1, ALL_AROUND);
  STENCIL(w, PLANE(warped, layout, 0), layout, 1, ALL_AROUND);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    floatN local_fit[COEFFICIENTS] = {1.0f, 1.0f, 0.0f};
    if (coefficients) {
      FOR_EACH_COMPONENT(c, COEFFICIENTS) {
        local_fit[c] = interpolate_cells(PLANE(coefficients, window_layout, c), window_layout, stride, site);
      }
    }
    store_residual(layout, site, gradient_scale, f, w, local_fit, warped, base, data_term);
  }
}
