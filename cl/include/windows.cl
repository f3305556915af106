// Local statistics of the fixed image f and the warped image w. They vary slowly, so they live on a grid that
// keeps every x but only one of `stride` rows and slices.
#ifndef WINDOWS_CL
#define WINDOWS_CL

#include "sites.cl"

typedef struct {
  int y;
  int z;
} Stride;

// The planes of a moments buffer; each is weighted by the trust in w.
enum { TRUST, SUM_F, SUM_W, SUM_FF, SUM_WW, SUM_FW, MOMENTS };

// The planes of a coefficients buffer: residual = gain_w·w − gain_f·f − shift.
enum { GAIN_F, GAIN_W, SHIFT, COEFFICIENTS };

typedef struct {
  floatN trust;
  floatN mean_f;
  floatN mean_w;
  floatN variance_f;
  floatN variance_w;
  floatN covariance;
} Window;

INLINE Window window_at(const global float* moments, Layout layout, Site site) {
  Window window;
  window.trust = LOAD(moments, layout, TRUST, site);
  const floatN per_trust = 1.0f / max_of(window.trust, 1e-12f);
  window.mean_f = per_trust * LOAD(moments, layout, SUM_F, site);
  window.mean_w = per_trust * LOAD(moments, layout, SUM_W, site);
  window.variance_f = max_of(per_trust * LOAD(moments, layout, SUM_FF, site) - window.mean_f * window.mean_f, 0.0f);
  window.variance_w = max_of(per_trust * LOAD(moments, layout, SUM_WW, site) - window.mean_w * window.mean_w, 0.0f);
  window.covariance = per_trust * LOAD(moments, layout, SUM_FW, site) - window.mean_f * window.mean_w;
  return window;
}

#endif
