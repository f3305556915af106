// Moves a volume to another resolution along one axis: each new voxel is a weighted run of `taps` old ones.
#include "sites.cl"

// `weights` holds one row of `pitch` entries for each tap. The axis is an argument, so that one build serves all.
KERNEL pyramid(Layout layout, int components, int axis, int taps, int pitch, const global int* restrict firsts,
               const global float* restrict weights, Layout source_layout, const global SOURCE* restrict source,
               global TARGET* restrict target) {
  for (int component = 0; component < components; ++component) {
    const Plane plane = PLANE(source, source_layout, component);
    FOR_EACH_SITE(site, layout) {
      floatN sum = 0.0f;
      if (axis == 0) {
        const intN first = *(const global intN*)(firsts + site.at[0]);
        const int row = offset_of(source_layout, 0, site.at[1], site.at[2]);
        for (int tap = 0; tap < taps; ++tap) {
          sum += *(const global floatN*)(weights + tap * pitch + site.at[0]) *
                 gather(plane, row + X_OFFSET(source_layout, first + tap));
        }
      } else {
        const int own = axis == 1 ? site.at[1] : site.at[2];
        for (int tap = 0; tap < taps; ++tap) {
          const int old = firsts[own] + tap;
          const int offset =
              offset_of(source_layout, site.at[0], axis == 1 ? old : site.at[1], axis == 1 ? site.at[2] : old);
          sum += weights[tap * pitch + own] * load_lanes(plane, offset);
        }
      }
      STORE(target, layout, component, site, sum);
    }
  }
}
