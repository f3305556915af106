// How a kernel adds its term to those before it; see QuadraticForm in src/ops/data_term/quadratic_form.h.
#ifndef FORM_SUM_CL
#define FORM_SUM_CL

#include "form.cl"
#include "sites.cl"

// weight·huber(size, corner)
typedef struct {
  float weight;
  float corner;
} Cost;

// The `residual` and the `earlier` sum may each be null. The last term gets `maps`, and any other `sums`.
#define FORM_PARAMETERS                                                                         \
  const global STATE *restrict base, Cost residual_cost, const global STATE *restrict residual, \
      const global float *earlier, global float *sums, global STATE *restrict maps

// A residual's Huber norm is replaced by the parabola that touches it at the base, so that the sum is one quadratic
// form: iteratively reweighted least squares (IRLS).
INLINE void add_residual(floatN form[FORM_PLANES], const floatN data[4], const floatN y[3], Cost cost) {
  const floatN steepest = MOST_STIFFNESS / (dot3(data, data) + 1e-12f);
  const floatN curvature = min_of(cost.weight / max_of(fabs(data[3] + dot3(data, y)), cost.corner), steepest);
  floatN square[FORM_PLANES] = {0.0f};
  add_square(square, data, data[3]);
  FOR_EACH_COMPONENT(entry, FORM_PLANES) form[entry] += curvature * square[entry];
}

// The proximal step of a quadratic form solves (I + A)·new y = y − b. This solves it once for all iterations:
// new y = y − K·y − c, with K = (I + A)⁻¹A and c = (I + A)⁻¹b. K lies between 0 and I, so halves hold it well.
INLINE void store_proximal_map(Layout layout, Site site, const floatN form[FORM_PLANES], global STATE* maps) {
  floatN matrix[3][3];
  FOR_EACH_AXIS(row) {
    FOR_EACH_AXIS(column) matrix[row][column] = entry_of(form, row, column) + (row == column ? 1.0f : 0.0f);
  }
  floatN cofactors[3][3];
  FOR_EACH_AXIS(row) cross3(matrix[(row + 1) % 3], matrix[(row + 2) % 3], cofactors[row]);
  const floatN per_determinant = 1.0f / dot3(matrix[0], cofactors[0]);
  FOR_EACH_AXIS(row) {
    STORE(maps, layout, DIAGONAL + row, site, 1.0f - per_determinant * cofactors[row][row]);
    STORE(maps, layout, OFF_DIAGONAL + row, site, -per_determinant * cofactors[(row + 1) % 3][(row + 2) % 3]);
    STORE(maps, layout, LINEAR + row, site, per_determinant * dot3(cofactors[row], form + LINEAR));
  }
}

// What a site needs of the base and of the residual, which is zero if there is none.
typedef struct {
  floatN base[3];
  floatN residual[4];
} FormInput;

INLINE FormInput load_form_input(Layout layout, Site site, const global STATE* base, const global STATE* residual) {
  FormInput input;
  FOR_EACH_AXIS(c) input.base[c] = LOAD(base, layout, c, site);
  FOR_EACH_COMPONENT(c, 4) input.residual[c] = residual ? LOAD(residual, layout, c, site) : (floatN)(0.0f);
  return input;
}

INLINE void store_form(Layout layout, Site site, floatN form[FORM_PLANES], FormInput input, Cost residual_cost,
                       const global float* earlier, global float* sums, global STATE* maps) {
  add_residual(form, input.residual, input.base, residual_cost);
  if (earlier)
    FOR_EACH_COMPONENT(entry, FORM_PLANES) form[entry] += LOAD(earlier, layout, entry, site);
  if (maps) {
    store_proximal_map(layout, site, form, maps);
  } else {
    FOR_EACH_COMPONENT(entry, FORM_PLANES) STORE(sums, layout, entry, site, form[entry]);
  }
}

#endif
