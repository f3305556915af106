// Interpolates a step from the cells to the voxels.
#include "cells.cl"

KERNEL spread(Layout layout, Stride stride, Layout cells, const global STATE* restrict pooled,
              global STATE* restrict step) {
  FOR_EACH_SITE(site, layout) {
    FOR_EACH_AXIS(c) STORE(step, layout, c, site, interpolate_cells(PLANE(pooled, cells, c), cells, stride, site));
  }
}
