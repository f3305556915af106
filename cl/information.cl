// One work-group turns one joint histogram into its mutual information, and into the table that its gradient needs.
#include "group_sum.cl"

// Keeps the logarithm of an empty cell finite.
#define LEAST_RATIO 1e-3f

// The Parzen window, along a row.
#define SMOOTHED(row, column, bins)                                          \
  (((column) > 0 ? (float)(row)[(column)-1] : 0.0f) + 4.0f * (row)[column] + \
   ((column) + 1 < (bins) ? (float)(row)[(column) + 1] : 0.0f)) *            \
      (1.0f / 6.0f)

// Each pose gets (information, points in the overlap, 0, 0) in `results`, `stride` apart. It has two `tables`: the
// log ratios, and the slopes: what a point between a cell and the next adds to the information by moving one column.
KERNEL information(int bins, const global uint* restrict all_counts, global float* tables, int stride,
                   global float4* restrict results) {
  local uint row_totals[MOST_BINS];
  local uint column_totals[MOST_BINS];
  local float4 items[GROUP_ITEMS];
  const int pose = get_group_id(2);
  const global uint* counts = all_counts + pose * bins * bins;
  global float* log_ratios = tables + 2 * pose * bins * bins;
  global float* slopes = log_ratios + bins * bins;

  for (int bin = item_number(); bin < bins; bin += GROUP_ITEMS) {
    uint in_row = 0;
    uint in_column = 0;
    for (int other = 0; other < bins; ++other) {
      in_row += counts[bin * bins + other];
      in_column += counts[other * bins + bin];
    }
    row_totals[bin] = in_row;
    column_totals[bin] = in_column;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint total = 0;
  for (int bin = 0; bin < bins; ++bin) total += row_totals[bin];
  const float per_count = total > 0 ? 1.0f / total : 0.0f;

  float sum = 0.0f;
  for (int i = item_number(); i < bins * bins; i += GROUP_ITEMS) {
    const int row = i / bins;
    const int column = i - row * bins;
    const float joint = SMOOTHED(counts + row * bins, column, bins);
    const float by_chance = row_totals[row] * per_count * SMOOTHED(column_totals, column, bins);
    log_ratios[i] = joint > 0.0f ? log(joint / by_chance + LEAST_RATIO) : log(LEAST_RATIO);
    sum += joint * per_count * log_ratios[i];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = item_number(); i < bins * bins; i += GROUP_ITEMS) {
    const int column = i % bins;
    const global float* row = log_ratios + i - column;
    const int next = min(column + 1, bins - 1);
    slopes[i] = (SMOOTHED(row, next, bins) - SMOOTHED(row, column, bins)) * per_count * POINT_COUNTS;
  }
  const float points = item_number() == 0 ? (float)total / POINT_COUNTS : 0.0f;
  store_group_sum((float4)(sum, points, 0.0f, 0.0f), items, results + pose * stride);
}
