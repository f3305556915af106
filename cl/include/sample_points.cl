// The sample points of mutual information: a quasi-random set in the cube from -0.5 to 0.5, with one point for each
// site of a layout without padding. Points on a grid would line up with the voxels, and interpolation would then make
// false optima (Pluim et al., 2000).
#ifndef SAMPLE_POINTS_CL
#define SAMPLE_POINTS_CL

#include "sample.cl"
#include "trust.cl"

// x and y follow the R2 low-discrepancy sequence (Roberts, 2018). z rises steadily, so that neighbouring points share
// cached slices.
INLINE void sample_point(Layout samples, Site site, floatN point[3]) {
  const intN number = index_along(site, 0) + (site.at[2] * samples.size[1] + site.at[1]) * samples.size[0];
  point[0] = to_float(WIDE(as_int)(WIDE(as_uint)(number) * 0xc13fa9a9u)) * 0x1p-32f;
  point[1] = to_float(WIDE(as_int)(WIDE(as_uint)(number) * 0x91e10da5u)) * 0x1p-32f;
  point[2] = (to_float(number) + 0.5f) * (1.0f / (samples.size[0] * samples.size[1] * samples.size[2])) - 0.5f;
}

// One launch serves many poses: along z, each has `shares` work-groups, which take turns at the samples' tiles.
INLINE int pose_number(int shares) { return (int)get_group_id(2) / shares; }

#define FOR_EACH_POINT(site, samples, shares)                                                                         \
  for (int tile_z_ = (int)get_group_id(2) % (shares)*TILE_Z; tile_z_ < (samples).size[2]; tile_z_ += (shares)*TILE_Z) \
  FOR_EACH_SITE_FROM(site, samples, tile_z_)

// How much a position counts, from 0 to 1. The mask may be null.
INLINE floatN trust_at(const global STATE* mask, Layout layout, const floatN position[3], Cell cell) {
  const floatN inside = is_inside(layout, position);
  if (!mask) return inside;
  // A mask is blurred with its image, so lower values mark voxels that mostly show what it hides.
  return inside * weight_within_rim(sample_linear(PLANE(mask, layout, 0), layout, cell));
}

// A joint histogram has a row for each bin of the samples' intensity, and a column for each of the image's.
typedef struct {
  int rows;
  int columns;
} Bins;

INLINE intN row_start(floatN intensity, Bins bins) {
  return truncated(clamp_to(intensity * bins.rows, 0.0f, bins.rows - 1.0f)) * bins.columns;
}

// The image's intensity is shared between two columns. The outer ones stay empty, as room for smoothing.
INLINE floatN column_of(floatN intensity, Bins bins) {
  return 1.0f + clamp_to(intensity, 0.0f, 0.9999f) * (bins.columns - 3);
}

#endif
