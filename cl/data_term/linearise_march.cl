// For narrow windows, which are kept for every voxel: moments, blur, coefficients and linearise in one pass.
#include "residual.cl"

#define INPUTS 3
#define SUMS MOMENTS

typedef struct {
  Layout layout;
  PerAxis gradient_scale;
  Standardising how;
  const global STATE* fixed;
  const global STATE* warped;
  const global STATE* base;
  global STATE* data_term;
} Pass;

// f, w and the trust.
INLINE Plane input_plane(Pass pass, int input) {
  return input == 0 ? PLANE(pass.fixed, pass.layout, 0) : PLANE(pass.warped, pass.layout, input - 1);
}

INLINE void summands(const float inputs[INPUTS], float values[SUMS]) {
  const float f = inputs[0];
  const float w = inputs[1];
  values[TRUST] = fmin(inputs[2] * (1.0f / CONTEXT), 1.0f);
  values[SUM_F] = values[TRUST] * f;
  values[SUM_W] = values[TRUST] * w;
  values[SUM_FF] = values[SUM_F] * f;
  values[SUM_WW] = values[SUM_W] * w;
  values[SUM_FW] = values[SUM_F] * w;
}

INLINE void finish(Pass pass, Site site, const floatN blurred[SUMS]) {
  STENCIL(f, input_plane(pass, 0), pass.layout, 1, ALL_AROUND);
  STENCIL(w, input_plane(pass, 1), pass.layout, 1, ALL_AROUND);
  floatN fit[COEFFICIENTS];
  standardise(window_of(blurred), pass.how, fit);
  store_residual(pass.layout, site, pass.gradient_scale, f, w, fit, pass.warped, pass.base, pass.data_term);
}

#include "march.cl"

KERNEL linearise_march(Layout layout, March march, const global float* restrict scales, PerAxis gradient_scale,
                       Standardising how, const global STATE* restrict fixed, const global STATE* restrict warped,
                       const global STATE* restrict base, global STATE* restrict data_term) {
  local MarchRows rows;
  const Pass pass = {layout, gradient_scale, how, fixed, warped, base, data_term};
  march_through(layout, march, get_group_id(2), scales, pass, &rows);
}
