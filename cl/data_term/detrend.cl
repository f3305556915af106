// Subtracts the local means from the fixed and the warped image. The moments have one cell for each voxel.
#include "windows.cl"

KERNEL detrend(Layout layout, const global float* restrict moments, const global STATE* restrict fixed,
               global STATE* restrict warped, global STATE* restrict detrended_fixed) {
  FOR_EACH_SITE(site, layout) {
    const Window window = window_at(moments, layout, site);
    STORE(detrended_fixed, layout, 0, site, LOAD(fixed, layout, 0, site) - window.mean_f);
    STORE(warped, layout, 0, site, LOAD(warped, layout, 0, site) - window.mean_w);
  }
}
