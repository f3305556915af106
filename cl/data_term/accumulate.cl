// Adds one residual to the quadratic form of the data terms.
#include "form_sum.cl"

KERNEL accumulate(Layout layout, FORM_PARAMETERS) {
  FOR_EACH_SITE(site, layout) {
    floatN form[FORM_PLANES] = {0.0f};
    store_form(layout, site, form, load_form_input(layout, site, base, residual), residual_cost, earlier, sums, maps);
  }
}
