// Gives each sample point the intensity of an image, and a weight from its mask.
#include "sample_points.cl"

KERNEL draw_samples(Layout samples, Map to_image, Layout layout, const global STATE* restrict image,
                    const global STATE* restrict mask, global float* restrict points) {
  FOR_EACH_SITE(site, samples) {
    floatN point[3];
    floatN position[3];
    sample_point(samples, site, point);
    apply_map(to_image, point, position);
    const Cell cell = cell_at(layout, position);
    STORE(points, samples, 0, site, sample_linear(PLANE(image, layout, 0), layout, cell));
    STORE(points, samples, 1, site, trust_at(mask, layout, position, cell));
  }
}
