// Each work-group's part of the derivative of mutual information by the twelve entries of a pose. It leaves out what
// points gain by entering or leaving the overlap, so that nothing draws a pose towards a smaller one.
#include "group_sum.cl"
#include "sample_points.cl"

// In `results`, each pose has the entry of information.cl, and then three rows for each of its work-groups.
KERNEL information_gradient(Layout samples, const global float* restrict points, int shares,
                            const global Map* restrict poses, Layout layout, const global STATE* restrict image,
                            const global STATE* restrict mask, Bins bins, const global float* restrict tables,
                            global float4* restrict results) {
  local float4 items[GROUP_ITEMS];
  const int pose = pose_number(shares);
  const Map to_image = poses[pose];
  const Plane slopes = plane_at((global char*)(tables + (2 * pose + 1) * bins.rows * bins.columns), false);
  floatN sums[3][4];
  FOR_EACH_AXIS(axis)
    FOR_EACH_COMPONENT(entry, 4) sums[axis][entry] = 0.0f;
  FOR_EACH_POINT(site, samples, shares) {
    floatN point[3];
    floatN position[3];
    floatN gradient[3];
    sample_point(samples, site, point);
    apply_map(to_image, point, position);
    const Cell cell = cell_at(layout, position);
    const floatN column = column_of(sample_linear_with_gradient(PLANE(image, layout, 0), layout, cell, gradient), bins);
    const floatN slope = gather(slopes, row_start(LOAD(points, samples, 0, site), bins) + truncated(column));
    const floatN pull =
        slope * (bins.columns - 3) * LOAD(points, samples, 1, site) * trust_at(mask, layout, position, cell);
    FOR_EACH_AXIS(axis) {
      // The image is clamped at its borders, so its gradient is zero outside.
      const floatN force = position[axis] >= 0.0f ? pull * gradient[axis] : (floatN)(0.0f);
      FOR_EACH_AXIS(entry) sums[axis][entry] += force * point[entry];
      sums[axis][3] += force;
    }
  }
  FOR_EACH_AXIS(axis) store_group_sum(lane_sums(sums[axis]), items, results + pose + 1 + 3 * group_number() + axis);
}
