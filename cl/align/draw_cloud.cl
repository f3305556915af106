// Gives each point of a cloud the intensity of an image, and a weight from its mask.
#include "cloud.cl"

KERNEL draw_cloud(Layout cloud, Map to_image, Layout layout, const global STATE* restrict image,
                  const global STATE* restrict mask, global float* restrict points) {
  FOR_EACH_SITE(site, cloud) {
    floatN point[3];
    floatN position[3];
    cloud_point(cloud, site, point);
    apply_map(to_image, point, position);
    const Cell cell = cell_at(layout, position);
    STORE(points, cloud, 0, site, sample_linear(PLANE(image, layout, 0), layout, cell));
    STORE(points, cloud, 1, site, trust_at(mask, layout, position, cell));
  }
}
