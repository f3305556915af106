// From the host's order to the device's. Voxels that hold the scanner's padding become NaN.
#include "dense.cl"

KERNEL unpack(Layout layout, Dense dense, int component, float padding, const global float* restrict source,
              global TARGET* restrict target) {
  FOR_EACH_SITE(site, layout) {
    FloatLanes value;
    FOR_EACH_COMPONENT(lane, LANES) {
      value.lane[lane] = site.at[0] + lane < layout.size[0] ? source[dense_offset(dense, site, lane)] : 0.0f;
    }
    STORE(target, layout, component, site, value.all == padding ? (floatN)(NAN) : value.all);
  }
}
