// Adds one channel's data term to a sum over the channels. Its Huber norm is replaced by the parabola that touches
// it at the present residual, so that the sum is one quadratic form: iteratively reweighted least squares (IRLS).
#include "form.cl"
#include "sites.cl"

KERNEL accumulate(Layout layout, float weight, float huber_data, int is_first, const global STATE* restrict data_term,
                  const global STATE* restrict base, global float* restrict form) {
  FOR_EACH_SITE(site, layout) {
    floatN gradient[3];
    floatN y[3];
    FOR_EACH_AXIS(c) {
      gradient[c] = LOAD(data_term, layout, c, site);
      y[c] = LOAD(base, layout, c, site);
    }
    const floatN offset = LOAD(data_term, layout, 3, site);
    const floatN steepest = MOST_STIFFNESS / (dot3(gradient, gradient) + 1e-12f);
    const floatN curvature = min_of(weight / max_of(fabs(offset + dot3(gradient, y)), huber_data), steepest);
    floatN share[FORM_PLANES];
    FOR_EACH_AXIS(c) {
      share[DIAGONAL + c] = gradient[c] * gradient[c];
      share[OFF_DIAGONAL + c] = gradient[(c + 1) % 3] * gradient[(c + 2) % 3];
      share[LINEAR + c] = gradient[c] * offset;
    }
    FOR_EACH_COMPONENT(entry, FORM_PLANES) {
      STORE(form, layout, entry, site,
            curvature * share[entry] + (is_first ? (floatN)(0.0f) : LOAD(form, layout, entry, site)));
    }
  }
}
