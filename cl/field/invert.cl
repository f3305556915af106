// For each voxel of the target, finds the point x of the field's grid where x + u(x) / h equals to_field·index, by
// Newton's method on the trilinear field. A step that does not lower the residual is halved.
#include "sample.cl"

#define MOST_STEPS 40
#define CLOSE_ENOUGH 1e-8f

// The residual at x, and the rows of its derivative.
INLINE void linearise_at(const global float* field, Layout layout, PerAxis per_spacing, const floatN x[3],
                         const floatN goal[3], floatN residual[3], floatN slope[3][3]) {
  const Cell cell = cell_at(layout, x);
  FOR_EACH_AXIS(c) {
    floatN gradient[3];
    residual[c] = x[c] +
                  per_spacing.along[c] * sample_linear_with_gradient(PLANE(field, layout, c), layout, cell, gradient) -
                  goal[c];
    // The field is constant outside its grid. Beyond the last voxel, the sampled gradient is zero already.
    FOR_EACH_AXIS(axis)
      slope[c][axis] =
          (x[axis] < 0.0f ? (floatN)(0.0f) : per_spacing.along[c] * gradient[axis]) + (c == axis ? 1.0f : 0.0f);
  }
}

// Where the field is nearly flat or folded, the plain residual serves as the step.
INLINE void newton_step(floatN slope[3][3], const floatN residual[3], floatN step[3]) {
  const floatN determinant = solve3(slope, residual, step);
  FOR_EACH_AXIS(axis) step[axis] = determinant > 1e-3f ? step[axis] : residual[axis];
}

INLINE bool any_above(floatN value, float limit) {
  const FloatLanes lanes = {value};
  bool found = false;
  FOR_EACH_COMPONENT(lane, LANES) found |= lanes.lane[lane] > limit;
  return found;
}

// Stores x − to_field·index, in voxels of the field's grid.
KERNEL invert(Layout layout, Map to_field, Layout field_layout, PerAxis per_spacing, const global float* restrict field,
              global float* restrict inverse) {
  FOR_EACH_SITE(site, layout) {
    floatN index[3];
    floatN goal[3];
    FOR_EACH_AXIS(axis) index[axis] = to_float(index_along(site, axis));
    apply_map(to_field, index, goal);
    floatN best[3] = {goal[0], goal[1], goal[2]};
    floatN step[3] = {0.0f, 0.0f, 0.0f};
    floatN least_error = INFINITY;
    for (int attempt = 0; attempt < MOST_STEPS && any_above(least_error, CLOSE_ENOUGH); ++attempt) {
      floatN x[3];
      floatN residual[3];
      floatN slope[3][3];
      floatN next_step[3];
      FOR_EACH_AXIS(axis) x[axis] = best[axis] - step[axis];
      linearise_at(field, field_layout, per_spacing, x, goal, residual, slope);
      newton_step(slope, residual, next_step);
      const floatN error = dot3(residual, residual);
      // The derivative jumps at a cell's face, where halving can stall. So a very short step is always accepted.
      const intN accepts =
          least_error > CLOSE_ENOUGH && (error < least_error || dot3(step, step) < 1e-2f * least_error);
      FOR_EACH_AXIS(axis) {
        best[axis] = accepts ? x[axis] : best[axis];
        step[axis] = accepts ? next_step[axis] : 0.5f * step[axis];
      }
      least_error = accepts ? error : least_error;
    }
    FOR_EACH_AXIS(axis) STORE(inverse, layout, axis, site, best[axis] - goal[axis]);
  }
}
