// Adds the features' data term to the quadratic form. Its Huber norm is that of the whole vector of twelve
// differences, and is replaced by the parabola that touches it at their present length.
#include "features.cl"
#include "form.cl"
#include "stencil.cl"
#include "trust.cl"

// Over the features, with the step y − base as the unknown.
typedef struct {
  floatN form[FORM_PLANES];
  floatN length_squared;
} Sums;

INLINE Sums no_sums(void) {
  Sums sums;
  FOR_EACH_COMPONENT(entry, FORM_PLANES) sums.form[entry] = 0.0f;
  sums.length_squared = 0.0f;
  return sums;
}

INLINE void add_feature(Sums* sums, Layout layout, PerAxis gradient_scale, Stencil f, Stencil w, int c, Site site) {
  const floatN residual = here(w, c, site) - here(f, c, site);
  floatN gradient[3];
  FOR_EACH_AXIS(axis) {
    gradient[axis] = 0.5f * gradient_scale.along[axis] *
                     (central_difference(f, layout, c, site, axis) + central_difference(w, layout, c, site, axis));
  }
  add_square(sums->form, gradient, residual);
  sums->length_squared += residual * residual;
}

// `gradient_scale` is 1/h, or 0 along an axis without motion. The last plane of `warped` is the trust. Within `rim`
// voxels of a face the features have looked past it, and do not count.
KERNEL linearise_features(Layout layout, PerAxis gradient_scale, float weight, float corner, PerAxis rim, int is_first,
                          const global STATE* restrict fixed, const global STATE* restrict warped,
                          const global STATE* restrict base, global float* restrict forms) {
  STENCIL(f, PLANE(fixed, layout, 0), layout, 1, ALL_AROUND);
  STENCIL(w, PLANE(warped, layout, 0), layout, 1, ALL_AROUND);
#if TILES
  // __local memory holds the tile and halo of one feature at a time.
  Sums tile_sums[TURNS];
  for (int turn = 0; turn < TURNS; ++turn) tile_sums[turn] = no_sums();
  for (int c = 0; c < FEATURES; ++c) {
    if (c > 0) {
      barrier(CLK_LOCAL_MEM_FENCE);
      RESTAGE(f, PLANE(fixed, layout, c), layout, 1);
      RESTAGE(w, PLANE(warped, layout, c), layout, 1);
    }
    AWAIT_STENCILS();
    FOR_EACH_SITE(site, layout) add_feature(&tile_sums[turn], layout, gradient_scale, f, w, 0, site);
  }
#endif
  FOR_EACH_SITE(site, layout) {
#if TILES
    Sums sums = tile_sums[turn];
#else
    Sums sums = no_sums();
    for (int c = 0; c < FEATURES; ++c) add_feature(&sums, layout, gradient_scale, f, w, c, site);
#endif
    FOR_EACH_AXIS(column) {
      const floatN y = LOAD(base, layout, column, site);
      FOR_EACH_AXIS(row) sums.form[LINEAR + row] -= entry_of(sums.form, row, column) * y;
    }
    const floatN trace = sums.form[DIAGONAL] + sums.form[DIAGONAL + 1] + sums.form[DIAGONAL + 2];
    floatN trust = weight_of_residual(LOAD(warped, layout, FEATURES, site));
    FOR_EACH_AXIS(axis) {
      const floatN index = to_float(index_along(site, axis));
      trust = min_of(index, layout.size[axis] - 1.0f - index) < rim.along[axis] ? (floatN)(0.0f) : trust;
    }
    const floatN curvature = trust * min_of(weight * inverse_root(max_of(sums.length_squared, corner * corner)),
                                            MOST_STIFFNESS / (trace + 1e-12f));
    FOR_EACH_COMPONENT(entry, FORM_PLANES) {
      STORE(forms, layout, entry, site,
            curvature * sums.form[entry] + (is_first ? (floatN)(0.0f) : LOAD(forms, layout, entry, site)));
    }
  }
}
