// Grey-scale erosion: the least of each voxel and its six neighbours.
#include "neighbourhood.cl"

KERNEL erode(Layout layout, const global float* restrict source, global float* restrict target) {
  STENCIL(values, PLANE(source, layout, 0), layout, 1, ALL_AROUND);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) STORE(target, layout, 0, site, least_around(values, site));
}
