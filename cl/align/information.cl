// One work-group turns one joint histogram into its mutual information, and into the table that its gradient needs
// (Mattes et al., 2003).
#include "group_sum.cl"

// Keeps the logarithm of an empty cell finite.
#define LEAST_RATIO 1e-3f

// The Parzen window along a row: a cubic B-spline sampled at the bins (Thévenaz and Unser, 2000).
#define SMOOTHED(row, column, columns)                                       \
  (((column) > 0 ? (float)(row)[(column)-1] : 0.0f) + 4.0f * (row)[column] + \
   ((column) + 1 < (columns) ? (float)(row)[(column) + 1] : 0.0f)) *         \
      (1.0f / 6.0f)

INLINE uint sum_of(const global uint* counts, int cells, int stride) {
  uint sum = 0;
  for (int i = 0; i < cells; ++i) sum += counts[i * stride];
  return sum;
}

// Each pose gets (information, points in the overlap, 0, 0) in `results`, `stride` apart. It has two `tables`: the
// log ratios, and the slopes: what a point between a cell and the next adds to the information by moving one column.
KERNEL information(int rows, int columns, const global uint* restrict all_counts, global float* tables, int stride,
                   global float4* restrict results) {
  local uint row_totals[MOST_BINS];
  local uint column_totals[MOST_BINS];
  local float4 items[GROUP_ITEMS];
  const int pose = get_group_id(2);
  const global uint* counts = all_counts + pose * rows * columns;
  global float* log_ratios = tables + 2 * pose * rows * columns;
  global float* slopes = log_ratios + rows * columns;

  for (int row = item_number(); row < rows; row += GROUP_ITEMS) {
    row_totals[row] = sum_of(counts + row * columns, columns, 1);
  }
  for (int column = item_number(); column < columns; column += GROUP_ITEMS) {
    column_totals[column] = sum_of(counts + column, rows, columns);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint total = 0;
  for (int row = 0; row < rows; ++row) total += row_totals[row];
  const float per_count = total > 0 ? 1.0f / total : 0.0f;

  float sum = 0.0f;
  for (int i = item_number(); i < rows * columns; i += GROUP_ITEMS) {
    const int row = i / columns;
    const int column = i - row * columns;
    const float joint = SMOOTHED(counts + row * columns, column, columns);
    const float by_chance = row_totals[row] * per_count * SMOOTHED(column_totals, column, columns);
    log_ratios[i] = joint > 0.0f ? log(joint / by_chance + LEAST_RATIO) : log(LEAST_RATIO);
    sum += joint * per_count * log_ratios[i];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = item_number(); i < rows * columns; i += GROUP_ITEMS) {
    const int column = i % columns;
    const global float* row = log_ratios + i - column;
    const int next = min(column + 1, columns - 1);
    slopes[i] = (SMOOTHED(row, next, columns) - SMOOTHED(row, column, columns)) * per_count * POINT_COUNTS;
  }
  const float points = item_number() == 0 ? (float)total / POINT_COUNTS : 0.0f;
  store_group_sum((float4)(sum, points, 0.0f, 0.0f), items, results + pose * stride);
}
