// Turns the difference between the warped and the fixed image into a residual that is linear in y = base + step.
#include "residual.cl"

// Where a row or slice lies between two of the window grid's.
typedef struct {
  int before;
  int after;
  float fraction;
} Between;

INLINE Between between_windows(int index, int stride, int size) {
  const float position = clamp((index + 0.5f) / stride - 0.5f, 0.0f, size - 1.0f);
  const Between between = {(int)position, min((int)position + 1, size - 1), position - (int)position};
  return between;
}

INLINE floatN interpolate_windows(Plane plane, Layout layout, int x, Between y, Between z) {
  floatN slices[2];
  FOR_EACH_COMPONENT(k, 2) {
    const floatN before = load_lanes(plane, offset_of(layout, x, y.before, k ? z.after : z.before));
    slices[k] =
        before + y.fraction * (load_lanes(plane, offset_of(layout, x, y.after, k ? z.after : z.before)) - before);
  }
  return slices[0] + z.fraction * (slices[1] - slices[0]);
}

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
      const Between y = between_windows(site.at[1], stride.y, window_layout.size[1]);
      const Between z = between_windows(site.at[2], stride.z, window_layout.size[2]);
      FOR_EACH_COMPONENT(c, COEFFICIENTS) {
        local_fit[c] = interpolate_windows(PLANE(coefficients, window_layout, c), window_layout, site.at[0], y, z);
      }
    }
    store_residual(layout, site, gradient_scale, f, w, local_fit, warped, base, data_term);
  }
}
