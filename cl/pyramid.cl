// Moves a volume to another resolution along AXIS: each new voxel is a weighted run of `taps` old ones.
#include "sites.cl"

// `weights` holds one row of `pitch` entries for each tap.
KERNEL pyramid(Layout layout, int components, int taps, int pitch, const global int* restrict firsts,
               const global float* restrict weights, Layout source_layout, const global SOURCE* restrict source,
               global TARGET* restrict target) {
  for (int component = 0; component < components; ++component) {
    const Plane plane = PLANE(source, source_layout, component);
    FOR_EACH_SITE(site, layout) {
      real sum = 0.0f;
      for (int tap = 0; tap < taps; ++tap) {
#if AXIS == 0
        const whole x = *(const global whole*)(firsts + site.at[0]) + tap;
        const int row = offset_of(source_layout, 0, site.at[1], site.at[2]);
        sum +=
            *(const global real*)(weights + tap * pitch + site.at[0]) * gather(plane, row + X_OFFSET(source_layout, x));
#else
        int at[3] = {site.at[0], site.at[1], site.at[2]};
        at[AXIS] = firsts[site.at[AXIS]] + tap;
        sum += weights[tap * pitch + site.at[AXIS]] * load_lanes(plane, offset_of(source_layout, at[0], at[1], at[2]));
#endif
      }
      STORE(target, layout, component, site, sum);
    }
  }
}
