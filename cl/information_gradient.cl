// Each work-group's part of the derivative of mutual information by the twelve entries of a pose. It leaves out what
// points gain by entering or leaving the overlap, so that nothing draws a pose towards a smaller one.
#include "cloud.cl"
#include "group_sum.cl"

// The trilinear interpolant and its derivatives, which are zero along axes where the position is clamped.
INLINE real sample_with_gradient(Plane plane, Layout layout, const real position[3], Cell cell, real gradient[3]) {
  whole next[3];
  FOR_EACH_AXIS(axis) {
    next[axis] =
        position[axis] >= 0.0f && cell.voxel[axis] < layout.size[axis] - 1 ? cell.voxel[axis] + 1 : cell.voxel[axis];
  }
  real slices[2];
  real along_x[2];
  real along_y[2];
  FOR_EACH_COMPONENT(k, 2) {
    real rows[2];
    real steps[2];
    FOR_EACH_COMPONENT(j, 2) {
      const whole row = Y_OFFSET(layout, j ? next[1] : cell.voxel[1]) + Z_OFFSET(layout, k ? next[2] : cell.voxel[2]);
      const real first = gather(plane, row + X_OFFSET(layout, cell.voxel[0]));
      steps[j] = gather(plane, row + X_OFFSET(layout, next[0])) - first;
      rows[j] = first + cell.fraction[0] * steps[j];
    }
    slices[k] = blend(rows[0], rows[1], cell.fraction[1]);
    along_x[k] = blend(steps[0], steps[1], cell.fraction[1]);
    along_y[k] = rows[1] - rows[0];
  }
  gradient[0] = blend(along_x[0], along_x[1], cell.fraction[2]);
  gradient[1] = blend(along_y[0], along_y[1], cell.fraction[2]);
  gradient[2] = slices[1] - slices[0];
  return blend(slices[0], slices[1], cell.fraction[2]);
}

// In `results`, each pose has the entry of information.cl, and then three rows for each of its work-groups.
KERNEL information_gradient(Layout cloud, const global float* restrict points, int shares,
                            const global Map* restrict poses, Layout layout, const global STATE* restrict image,
                            const global STATE* restrict mask, int bins, const global float* restrict tables,
                            global float4* restrict results) {
  local float4 items[GROUP_ITEMS];
  const int pose = pose_number(shares);
  const Map to_image = poses[pose];
  const Plane slopes = plane_at((global char*)(tables + (2 * pose + 1) * bins * bins), false);
  real sums[3][4];
  FOR_EACH_AXIS(axis)
    FOR_EACH_COMPONENT(entry, 4) sums[axis][entry] = 0.0f;
  FOR_EACH_POINT(site, cloud, shares) {
    real point[3];
    real position[3];
    real gradient[3];
    cloud_point(cloud, site, point);
    apply_map(to_image, point, position);
    const Cell cell = cell_at(layout, position);
    const real column =
        column_of(sample_with_gradient(PLANE(image, layout, 0), layout, position, cell, gradient), bins);
    const real slope = gather(slopes, row_start(LOAD(points, cloud, 0, site), bins) + truncated(column));
    const real pull = slope * (bins - 3) * LOAD(points, cloud, 1, site) * trust_at(mask, layout, position, cell);
    FOR_EACH_AXIS(axis) {
      FOR_EACH_AXIS(entry) sums[axis][entry] += pull * gradient[axis] * point[entry];
      sums[axis][3] += pull * gradient[axis];
    }
  }
  FOR_EACH_AXIS(axis) store_group_sum(lane_sums(sums[axis]), items, results + pose + 1 + 3 * group_number() + axis);
}
