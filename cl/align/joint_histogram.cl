// For each pose, counts the pairs of the samples' intensity and the image's at the same point.
#include "counting.cl"
#include "sample_points.cl"

// A histogram that is larger than half of __local memory is counted in several passes.
#define CELLS_THAT_FIT (LOCAL_BYTES / 2 / 4)
#define CELLS (MOST_BINS * MOST_BINS < CELLS_THAT_FIT ? MOST_BINS * MOST_BINS : CELLS_THAT_FIT)

// A point of full weight adds POINT_COUNTS. `counts` must start at zero.
KERNEL joint_histogram(Layout samples, const global float* restrict points, int shares,
                       const global Map* restrict poses, Layout layout, const global STATE* restrict image,
                       const global STATE* restrict mask, Bins bins, global uint* restrict counts) {
  local uint own[CELLS];
  const Map to_image = poses[pose_number(shares)];
  const int cells_in_pass = CELLS / bins.columns * bins.columns;
  for (int first = 0; first < bins.rows * bins.columns; first += cells_in_pass) {
    const int cells = min(cells_in_pass, bins.rows * bins.columns - first);
    for (int i = item_number(); i < cells; i += GROUP_ITEMS) own[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_POINT(site, samples, shares) {
      floatN point[3];
      floatN position[3];
      sample_point(samples, site, point);
      apply_map(to_image, point, position);
      const Cell cell = cell_at(layout, position);
      const floatN weight = POINT_COUNTS * LOAD(points, samples, 1, site) * trust_at(mask, layout, position, cell);
      const floatN column = column_of(sample_linear(PLANE(image, layout, 0), layout, cell), bins);
      const IntLanes left = {row_start(LOAD(points, samples, 0, site), bins) + truncated(column) - first};
      const IntLanes both_parts = {truncated(weight + 0.5f)};
      const IntLanes right_part = {truncated(weight * (column - to_float(truncated(column))) + 0.5f)};
      FOR_EACH_COMPONENT(lane, LANES) {
        if (both_parts.lane[lane] == 0 || left.lane[lane] < 0 || left.lane[lane] >= cells) continue;
        add_locally(own + left.lane[lane], both_parts.lane[lane] - right_part.lane[lane]);
        add_locally(own + left.lane[lane] + 1, right_part.lane[lane]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item_number(); i < cells; i += GROUP_ITEMS) {
      if (own[i] > 0) atomic_add(counts + pose_number(shares) * bins.rows * bins.columns + first + i, own[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
