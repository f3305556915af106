// The natural logarithm in place, and NaN for values that are not positive.
#include "sites.cl"

KERNEL logarithm(Layout layout, global float* values) {
  FOR_EACH_SITE(site, layout) {
    const floatN value = LOAD(values, layout, 0, site);
    STORE(values, layout, 0, site, value > 0.0f ? log(value) : (floatN)(NAN));
  }
}
