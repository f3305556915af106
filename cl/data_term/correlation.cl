// Each window's share of the similarity: its weight, and its weighted correlation with and without the sign.
#include "windows.cl"

KERNEL correlation(Layout layout, float eps_squared, const global float* restrict moments,
                   global float* restrict shares) {
  FOR_EACH_SITE(site, layout) {
    const Window window = window_at(moments, layout, site);
    const floatN scale =
        window.trust * inverse_root((window.variance_f + eps_squared) * (window.variance_w + eps_squared));
    STORE(shares, layout, 0, site, scale * sqrt(window.variance_f * window.variance_w));
    STORE(shares, layout, 1, site, scale * window.covariance);
    STORE(shares, layout, 2, site, scale * fabs(window.covariance));
  }
}
