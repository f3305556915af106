// Where a field takes a site in the moving volume, and how far a sample from there may be trusted.
#ifndef DISPLACED_CL
#define DISPLACED_CL

#include "sample.cl"
#include "trust.cl"

// Mirrored in src/ops/warp.h.
typedef struct {
  PerAxis per_spacing;
  Map to_moving;
  Layout moving;
} Warping;

INLINE void position_in_moving(Warping warping, Site site, const floatN u[3], floatN position[3]) {
  floatN displaced[3];
  FOR_EACH_AXIS(axis) displaced[axis] = to_float(index_along(site, axis)) + warping.per_spacing.along[axis] * u[axis];
  apply_map(warping.to_moving, displaced, position);
}

// Fades out over an eighth of a voxel, and leaves half the weight at the border itself. With a jump, rounding would
// decide whether a voxel there pulls.
INLINE floatN trust_within(Layout layout, const floatN position[3]) {
  floatN depth = INFINITY;
  FOR_EACH_AXIS(axis) {
    depth = min_of(0.5f * layout.size[axis] - fabs(position[axis] - 0.5f * (layout.size[axis] - 1)), depth);
  }
  return clamp_to(RIM + 8.0f * depth, 0.0f, 1.0f);
}

// The lesser trust of both volumes, and none outside the moving one. Either mask may be null.
INLINE floatN trust_at(Layout layout, Site site, Layout moving, const floatN position[3], Cell cell,
                       const global STATE* moving_mask, const global STATE* fixed_mask) {
  floatN trust = trust_within(moving, position);
  if (moving_mask) trust *= clamp_to(sample_linear(PLANE(moving_mask, moving, 0), moving, cell), 0.0f, 1.0f);
  if (fixed_mask) trust = clamp_to(LOAD(fixed_mask, layout, 0, site), 0.0f, trust);
  return trust;
}

#endif
