// Local statistics of the fixed image f and the warped image w. They vary slowly, so they live on cells.
#ifndef WINDOWS_CL
#define WINDOWS_CL

#include "cells.cl"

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

INLINE Window window_of(const floatN moments[MOMENTS]) {
  Window window;
  window.trust = moments[TRUST];
  const floatN per_trust = 1.0f / max_of(window.trust, 1e-12f);
  window.mean_f = per_trust * moments[SUM_F];
  window.mean_w = per_trust * moments[SUM_W];
  window.variance_f = max_of(per_trust * moments[SUM_FF] - window.mean_f * window.mean_f, 0.0f);
  window.variance_w = max_of(per_trust * moments[SUM_WW] - window.mean_w * window.mean_w, 0.0f);
  window.covariance = per_trust * moments[SUM_FW] - window.mean_f * window.mean_w;
  return window;
}

INLINE Window window_at(const global float* moments, Layout layout, Site site) {
  floatN own[MOMENTS];
  FOR_EACH_COMPONENT(moment, MOMENTS) own[moment] = LOAD(moments, layout, moment, site);
  return window_of(own);
}

// Mirrored in src/ops/data_term/windows.h.
enum { MUTES_NONE, MUTES_UNLIKE, ANY_CONTRAST, PLAIN_WHERE_UNLIKE };
typedef struct {
  float eps;
  int muting;
} Standardising;

// The gains and the shift that standardise f and w. The mean square of the residual is then 2 − 2·LNCC, the local
// normalised cross-correlation, wherever the contrast is well above eps.
INLINE void standardise(Window window, Standardising how, floatN coefficients[COEFFICIENTS]) {
  floatN gain_f = inverse_root(window.variance_f + how.eps * how.eps);
  floatN gain_w = inverse_root(window.variance_w + how.eps * how.eps);
  const floatN correlation =
      clamp_to(window.covariance * inverse_root(window.variance_f * window.variance_w + 1e-14f), -1.0f, 1.0f);
  if (how.muting == ANY_CONTRAST) {
    // The correlation's sign undoes an inverted contrast, and its magnitude weights down unrelated windows.
    gain_f *= correlation;
    gain_w *= fabs(correlation);
  } else if (how.muting == MUTES_UNLIKE) {
    const floatN likeness = max_of(correlation, 0.0f);
    gain_f *= likeness * likeness;
    gain_w *= likeness * likeness;
  }
  floatN shift = gain_w * window.mean_w - gain_f * window.mean_f;
  if (how.muting == PLAIN_WHERE_UNLIKE) {
    // What only one image shows, such as a crack, spoils that one's mean and variance. So unless they are very alike,
    // they keep their means and share the greater gain.
    floatN likeness = max_of(correlation, 0.0f);
    FOR_EACH_COMPONENT(squaring, 3) likeness *= likeness;
    const floatN plain = (1.0f - likeness) * max_of(gain_f, gain_w);
    gain_f = plain + likeness * gain_f;
    gain_w = plain + likeness * gain_w;
    shift *= likeness;
  }
  coefficients[GAIN_F] = gain_f;
  coefficients[GAIN_W] = gain_w;
  coefficients[SHIFT] = shift;
}

#endif
