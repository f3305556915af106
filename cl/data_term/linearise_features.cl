// Adds the features' data term to the quadratic form.
#include "feature_form.cl"
#include "stencil.cl"

INLINE void compare(Squares* squares, Stencil f, Stencil w, int c, Site site) {
  floatN rises[3];
  FOR_EACH_AXIS(axis) rises[axis] = rise_across(f, c, site, axis) + rise_across(w, c, site, axis);
  add_feature(squares, rises, here(w, c, site) - here(f, c, site));
}

// The last plane of `warped` is the trust.
KERNEL linearise_features(Layout layout, FeatureTerm term, const global STATE* restrict fixed,
                          const global STATE* restrict warped, FORM_PARAMETERS) {
  STENCIL(f, PLANE(fixed, layout, 0), layout, 1, ALL_AROUND);
  STENCIL(w, PLANE(warped, layout, 0), layout, 1, ALL_AROUND);
#if TILES
  // __local memory holds the tile and halo of one feature at a time.
  Squares tile_squares[TURNS];
  for (int turn = 0; turn < TURNS; ++turn) tile_squares[turn] = no_squares();
  for (int c = 0; c < FEATURES; ++c) {
    if (c > 0) {
      barrier(CLK_LOCAL_MEM_FENCE);
      RESTAGE(f, PLANE(fixed, layout, c), layout, 1);
      RESTAGE(w, PLANE(warped, layout, c), layout, 1);
    }
    AWAIT_STENCILS();
    FOR_EACH_SITE(site, layout) compare(&tile_squares[turn], f, w, 0, site);
  }
#endif
  FOR_EACH_SITE(site, layout) {
#if TILES
    const Squares squares = tile_squares[turn];
#else
    Squares squares = no_squares();
    for (int c = 0; c < FEATURES; ++c) compare(&squares, f, w, c, site);
#endif
    const FormInput input = load_form_input(layout, site, base, residual);
    floatN form[FORM_PLANES];
    form_of_features(layout, site, term, squares, LOAD(warped, layout, FEATURES, site), input.base, form);
    store_form(layout, site, form, input, residual_cost, earlier, sums, maps);
  }
}
