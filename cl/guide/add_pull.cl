// Adds a spring at each voxel to the quadratic form: ½·stiffness·weight·|y − base − way|².
#include "form_sum.cl"

KERNEL add_pull(Layout layout, float stiffness, const global float* restrict way, const global float* restrict weight,
                FORM_PARAMETERS) {
  FOR_EACH_SITE(site, layout) {
    const FormInput input = load_form_input(layout, site, base, residual);
    const floatN curvature = min_of(stiffness * LOAD(weight, layout, 0, site), MOST_STIFFNESS);
    floatN form[FORM_PLANES] = {0.0f};
    FOR_EACH_AXIS(c) {
      form[DIAGONAL + c] = curvature;
      form[LINEAR + c] = -curvature * (input.base[c] + LOAD(way, layout, c, site));
    }
    store_form(layout, site, form, input, residual_cost, earlier, sums, maps);
  }
}
