// Finds, for each window, the gains and the shift that standardise f and w. The mean square of the residual is then
// 2 − 2·LNCC, the local normalised cross-correlation, wherever the contrast is well above eps.
#include "windows.cl"

KERNEL coefficients(Layout layout, float eps_squared, int any_contrast, int mutes_unlike,
                    const global float* restrict moments, global float* restrict result) {
  FOR_EACH_SITE(site, layout) {
    const Window window = window_at(moments, layout, site);
    floatN gain_f = inverse_root(window.variance_f + eps_squared);
    floatN gain_w = inverse_root(window.variance_w + eps_squared);
    const floatN correlation =
        clamp_to(window.covariance * inverse_root(window.variance_f * window.variance_w + 1e-14f), -1.0f, 1.0f);
    if (any_contrast) {
      // The correlation's sign undoes an inverted contrast, and its magnitude weights down unrelated windows.
      gain_f *= correlation;
      gain_w *= fabs(correlation);
    } else if (mutes_unlike) {
      const floatN likeness = max_of(correlation, 0.0f);
      gain_f *= likeness * likeness;
      gain_w *= likeness * likeness;
    }
    STORE(result, layout, GAIN_F, site, gain_f);
    STORE(result, layout, GAIN_W, site, gain_w);
    STORE(result, layout, SHIFT, site, gain_w * window.mean_w - gain_f * window.mean_f);
  }
}
