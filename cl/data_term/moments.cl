// Averages the products of f and w over each cell of the window grid.
#include "trust.cl"
#include "windows.cl"

KERNEL moments(Layout layout, Stride stride, Layout fine, const global STATE* restrict fixed,
               const global STATE* restrict warped, global float* restrict sums) {
  FOR_EACH_SITE(site, layout) {
    floatN sum[MOMENTS];
    FOR_EACH_COMPONENT(moment, MOMENTS) sum[moment] = 0.0f;
    FOR_EACH_VOXEL_OF_CELL(voxel, fine, site, stride) {
      const floatN f = LOAD(fixed, fine, 0, voxel);
      const floatN w = LOAD(warped, fine, 0, voxel);
      const floatN trust = weight_in_windows(LOAD(warped, fine, 1, voxel));
      sum[TRUST] += trust;
      sum[SUM_F] += trust * f;
      sum[SUM_W] += trust * w;
      sum[SUM_FF] += trust * f * f;
      sum[SUM_WW] += trust * w * w;
      sum[SUM_FW] += trust * f * w;
    }
    FOR_EACH_COMPONENT(moment, MOMENTS) STORE(sums, layout, moment, site, sum[moment] * (1.0f / (stride.y * stride.z)));
  }
}
