// The features' data term as a quadratic form. Its Huber norm is that of the whole vector of twelve differences, and
// is replaced by the parabola that touches it at their present length.
#ifndef FEATURE_FORM_CL
#define FEATURE_FORM_CL

#include "features.cl"
#include "form_sum.cl"
#include "trust.cl"

// Mirrored in src/ops/data_term/features.cpp.
typedef struct {
  PerAxis gradient_scale;  // 1/h, or 0 along an axis without motion.
  Cost cost;
  PerAxis rim;  // Within so many voxels of a face the features have looked past it, and do not count.
} FeatureTerm;

// Over the features, with the step y − base as the unknown.
typedef struct {
  floatN form[FORM_PLANES];
  floatN length_squared;
} Squares;

INLINE Squares no_squares(void) {
  Squares squares;
  FOR_EACH_COMPONENT(entry, FORM_PLANES) squares.form[entry] = 0.0f;
  squares.length_squared = 0.0f;
  return squares;
}

// `rises` are the differences of f + w between the site's two neighbours along each axis. They are scaled to the mean
// gradient only once they are summed.
INLINE void add_feature(Squares* squares, const floatN rises[3], floatN difference) {
  add_square(squares->form, rises, difference);
  squares->length_squared += difference * difference;
}

// With y as the unknown, and the term's weight.
INLINE void form_of_features(Layout layout, Site site, FeatureTerm term, Squares squares, floatN trust,
                             const floatN base[3], floatN form[FORM_PLANES]) {
  floatN scale[3];
  FOR_EACH_AXIS(axis) scale[axis] = 0.5f * term.gradient_scale.along[axis] * difference_scale(layout, site, axis);
  FOR_EACH_AXIS(c) {
    squares.form[DIAGONAL + c] *= scale[c] * scale[c];
    squares.form[OFF_DIAGONAL + c] *= scale[(c + 1) % 3] * scale[(c + 2) % 3];
    squares.form[LINEAR + c] *= scale[c];
  }
  FOR_EACH_AXIS(column) {
    FOR_EACH_AXIS(row) squares.form[LINEAR + row] -= entry_of(squares.form, row, column) * base[column];
  }
  const floatN trace = squares.form[DIAGONAL] + squares.form[DIAGONAL + 1] + squares.form[DIAGONAL + 2];
  floatN weight = weight_of_residual(trust);
  FOR_EACH_AXIS(axis) {
    const floatN index = to_float(index_along(site, axis));
    weight = min_of(index, layout.size[axis] - 1.0f - index) < term.rim.along[axis] ? (floatN)(0.0f) : weight;
  }
  const floatN per_length = inverse_root(max_of(squares.length_squared, term.cost.corner * term.cost.corner));
  const floatN curvature = weight * min_of(term.cost.weight * per_length, MOST_STIFFNESS / (trace + 1e-12f));
  FOR_EACH_COMPONENT(entry, FORM_PLANES) form[entry] = curvature * squares.form[entry];
}

#endif
