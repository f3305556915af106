// What varies slowly lives on a grid of cells, which keeps every x but only one of `stride` rows and slices.
#ifndef CELLS_CL
#define CELLS_CL

#include "sites.cl"

typedef struct {
  int y;
  int z;
} Stride;

#define FOR_EACH_VOXEL_OF_CELL(voxel, fine, cell, stride)                                                     \
  for (int k_ = (cell).at[2] * (stride).z; k_ < min(((cell).at[2] + 1) * (stride).z, (fine).size[2]); ++k_)   \
    for (int j_ = (cell).at[1] * (stride).y; j_ < min(((cell).at[1] + 1) * (stride).y, (fine).size[1]); ++j_) \
      for (Site voxel = site_at(fine, (cell).at[0], j_, k_); voxel.inside; voxel.inside = false)

// Where a row or slice lies between two of the cells'.
typedef struct {
  int before;
  int after;
  float fraction;
} Between;

INLINE Between between_cells(int index, int stride, int size) {
  const float position = clamp((index + 0.5f) / stride - 0.5f, 0.0f, size - 1.0f);
  const Between between = {(int)position, min((int)position + 1, size - 1), position - (int)position};
  return between;
}

INLINE floatN interpolate_cells(Plane plane, Layout layout, Stride stride, Site voxel) {
  const int x = voxel.at[0];
  const Between y = between_cells(voxel.at[1], stride.y, layout.size[1]);
  const Between z = between_cells(voxel.at[2], stride.z, layout.size[2]);
  floatN slices[2];
  FOR_EACH_COMPONENT(k, 2) {
    const floatN before = load_lanes(plane, offset_of(layout, x, y.before, k ? z.after : z.before));
    slices[k] =
        before + y.fraction * (load_lanes(plane, offset_of(layout, x, y.after, k ? z.after : z.before)) - before);
  }
  return slices[0] + z.fraction * (slices[1] - slices[0]);
}

#endif
