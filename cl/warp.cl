// Samples the moving volume where the field points. The last plane says how far each sample may be trusted.
#include "sample.cl"
#include "trust.cl"

KERNEL warp(Layout layout, PerAxis per_spacing, const global float* restrict field, Map to_moving, Layout moving_layout,
            const global STATE* restrict moving, const global STATE* restrict moving_mask,
            const global STATE* restrict fixed_mask, int keeps_context, global STATE* restrict warped) {
  FOR_EACH_SITE(site, layout) {
    floatN displaced[3];
    floatN position[3];
    FOR_EACH_AXIS(axis) {
      displaced[axis] = to_float(index_along(site, axis)) + per_spacing.along[axis] * LOAD(field, layout, axis, site);
    }
    apply_map(to_moving, displaced, position);
    const Cell cell = cell_at(moving_layout, position);
    floatN trust = is_inside(moving_layout, position);
    if (moving_mask)
      trust *= clamp_to(sample_linear(PLANE(moving_mask, moving_layout, 0), moving_layout, cell), 0.0f, 1.0f);
    if (fixed_mask) trust = clamp_to(LOAD(fixed_mask, layout, 0, site), 0.0f, trust);
    // Features are smooth, and too many for 64 taps each.
    FOR_EACH_COMPONENT(c, COMPONENTS) {
      const Plane plane = PLANE(moving, moving_layout, c);
      STORE(warped, layout, c, site,
            COMPONENTS == 1 ? sample_cubic(plane, moving_layout, cell) : sample_linear(plane, moving_layout, cell));
    }
    STORE(warped, layout, COMPONENTS, site, keeps_context ? trust : weight_within_rim(trust));
  }
}
