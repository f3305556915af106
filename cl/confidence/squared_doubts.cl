// The squared lengths of two vectors, added up, where both images have a voxel.
#include "confidence.cl"

KERNEL squared_doubts(Layout layout, const global float* restrict fixed, const global float* restrict warped,
                      const global float* restrict round_trip, const global float* restrict bend,
                      global float* restrict doubts) {
  FOR_EACH_SITE(site, layout) {
    floatN sum = 0.0f;
    FOR_EACH_AXIS(c) {
      const floatN miss = LOAD(round_trip, layout, c, site);
      const floatN detail = LOAD(bend, layout, c, site);
      sum += miss * miss + detail * detail;
    }
    STORE(doubts, layout, 0, site, if_finite(LOAD(fixed, layout, 0, site) + LOAD(warped, layout, 0, site), sum, 0.0f));
  }
}
