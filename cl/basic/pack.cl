// From the device's order to the host's, one component after the other.
#include "dense.cl"

KERNEL pack(Layout layout, Dense dense, int components, const global SOURCE* restrict source,
            global float* restrict target) {
  const size_t voxels = (size_t)layout.size[0] * layout.size[1] * layout.size[2];
  for (int component = 0; component < components; ++component) {
    FOR_EACH_SITE(site, layout) {
      const FloatLanes value = {LOAD(source, layout, component, site)};
      FOR_EACH_COMPONENT(lane, LANES) {
        if (site.at[0] + lane < layout.size[0])
          target[component * voxels + dense_offset(dense, site, lane)] = value.lane[lane];
      }
    }
  }
}
