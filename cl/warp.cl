// Samples the moving volume where the field points. The last plane says how far each sample may be trusted.
#include "staged_box.cl"
#include "trust.cl"

KERNEL warp(Layout layout, Warping warping, const global float* restrict field, const global STATE* restrict moving,
            const global STATE* restrict moving_mask, const global STATE* restrict fixed_mask, int keeps_context,
            global STATE* restrict warped) {
#if STAGES
  local float cells[BOX_SLICE * BOX(TILE_Z)];
  Box box;
  box.cells = cells;
  stage_box(&box, layout, warping, field, PLANE(moving, warping.moving, 0));
#endif
  FOR_EACH_SITE(site, layout) {
    floatN u[3];
    floatN position[3];
    FOR_EACH_AXIS(axis) u[axis] = LOAD(field, layout, axis, site);
    position_in_moving(warping, site, u, position);
    const Cell cell = cell_at(warping.moving, position);
    const floatN trust = trust_at(layout, site, warping.moving, position, cell, moving_mask, fixed_mask);
    FOR_EACH_COMPONENT(c, COMPONENTS) {
      const Plane plane = PLANE(moving, warping.moving, c);
#if STAGES
      const floatN value = sample_staged(box, plane, warping.moving, cell);
#else
      // Features are smooth, and too many for 64 taps each.
      const floatN value =
          COMPONENTS == 1 ? sample_cubic(plane, warping.moving, cell) : sample_linear(plane, warping.moving, cell);
#endif
      STORE(warped, layout, c, site, value);
    }
    STORE(warped, layout, COMPONENTS, site, keeps_context ? trust : weight_within_rim(trust));
  }
}
