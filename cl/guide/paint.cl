// Turns a map of colours from 1 up into a plane for each, which is 1 where the voxel has that colour and 0 elsewhere.
#include "sites.cl"

KERNEL paint(Layout layout, int count, const global float* restrict colours, global TARGET* restrict planes) {
  FOR_EACH_SITE(site, layout) {
    const floatN colour = LOAD(colours, layout, 0, site);
    for (int c = 0; c < count; ++c)
      STORE(planes, layout, c, site, colour == (float)(c + 1) ? (floatN)(1.0f) : (floatN)(0.0f));
  }
}
