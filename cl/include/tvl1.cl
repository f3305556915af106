// One primal-dual iteration (Chambolle and Pock, 2011) at one site, whatever the schedule.
#ifndef TVL1_CL
#define TVL1_CL

#include "form.cl"

// Mirrors Steps in src/ops/iterate.cpp.
typedef struct {
  float primal_step[3];  // τ / h
  float dual_step[3];    // σ / h
  float dual_decay;      // 1 / (1 + σ·huber_tv)
  float tau_lambda;      // τ·λ
  float scaled_huber;    // huber_data / (τ·λ)
} Steps;

#if QUADRATIC
// Several residuals make a quadratic form, whose proximal step is an affine map; see form_sum.cl.
#define DATA_PLANES FORM_PLANES

INLINE void proximal_step(floatN y[3], const floatN data[DATA_PLANES], Steps steps) {
  floatN pull[3];
  FOR_EACH_AXIS(row) {
    pull[row] = data[LINEAR + row];
    FOR_EACH_AXIS(column) pull[row] += entry_of(data, row, column) * y[column];
  }
  // The map holds the step size, so an iteration that is to be skipped must leave it out.
  const float share = steps.tau_lambda > 0.0f ? 1.0f : 0.0f;
  FOR_EACH_AXIS(row) y[row] -= share * pull[row];
}
#else
// One residual is linear in y: residual = data[3] + data[0..2]·y.
#define DATA_PLANES 4

// The thresholding step of TV-L1 flow (Zach, Pock and Bischof, 2007): moves y towards a zero residual, by at most τ·λ
// times the image gradient.
INLINE void proximal_step(floatN y[3], const floatN data[DATA_PLANES], Steps steps) {
  const floatN residual = data[3] + dot3(data, y);
  const floatN distance =
      clamp_to(quotient(residual, dot3(data, data) + steps.scaled_huber), -steps.tau_lambda, steps.tau_lambda);
  FOR_EACH_AXIS(component) y[component] -= distance * data[component];
}
#endif

// `change[3·axis + c]` is the backward difference of the dual variable. Updates y and gives its extrapolation.
INLINE void primal_update(floatN y[3], floatN extrapolated[3], const floatN change[9], const floatN data[DATA_PLANES],
                          Steps steps) {
  FOR_EACH_AXIS(component) {
    extrapolated[component] = y[component];
    FOR_EACH_AXIS(axis) y[component] += steps.primal_step[axis] * change[3 * axis + component];
  }
  proximal_step(y, data, steps);
  FOR_EACH_AXIS(component) extrapolated[component] = 2.0f * y[component] - extrapolated[component];
}

// `change[3·axis + c]` is the forward difference of the extrapolated y. Ascends, then projects onto the unit ball.
INLINE void dual_update(floatN p[9], const floatN change[9], Steps steps) {
  floatN length_squared = 0.0f;
  FOR_EACH_COMPONENT(entry, 9) {
    p[entry] += steps.dual_step[entry / 3] * change[entry];
    length_squared += p[entry] * p[entry];
  }
  const floatN scale = min_of(inverse_root(length_squared), steps.dual_decay);
  FOR_EACH_COMPONENT(entry, 9) p[entry] *= scale;
}

#endif
