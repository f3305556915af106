// Finds, for each window, the gains and the shift that standardise f and w.
#include "windows.cl"

KERNEL coefficients(Layout layout, Standardising how, const global float* restrict moments,
                    global float* restrict result) {
  FOR_EACH_SITE(site, layout) {
    floatN own[COEFFICIENTS];
    standardise(window_at(moments, layout, site), how, own);
    FOR_EACH_COMPONENT(c, COEFFICIENTS) STORE(result, layout, c, site, own[c]);
  }
}
