// Each work-group's part of the normal equations for a small shift and turn of a frame against its reference, by
// iteratively reweighted least squares. The gradient is the reference's, so interpolated noise draws no pose aside.
#include "group_sum.cl"
#include "sample.cl"
#include "trust.cl"

// The order of a work-group's sums, which src/ops/align/rigid_sums.cpp mirrors.
#define MATRIX 0
#define RIGHT 21
#define WEIGHTED 27
#define PLAIN 30
#define SUMS 36

// 1 from `margins` voxels inside the border voxels' centres on, falling to 0 over the voxel before.
INLINE floatN depth_weight(Layout layout, PerAxis margins, const floatN position[3]) {
  floatN weight = 1.0f;
  FOR_EACH_AXIS(axis) {
    const floatN depth = min_of(position[axis], layout.size[axis] - 1.0f - position[axis]);
    weight *= clamp_to(depth - margins.along[axis] + 1.0f, 0.0f, 1.0f);
  }
  return weight;
}

KERNEL rigid_sums(Layout layout, PerAxis spacing, PerAxis margins, const global float* restrict reference,
                  const global float* restrict gradient, const global float* restrict mask, Map to_frame,
                  Layout frame_layout, PerAxis frame_margins, const global float* restrict frame,
                  const global float* restrict frame_mask, int is_cubic, float gain, float per_limit,
                  global float4* restrict partials) {
  local float4 items[GROUP_ITEMS];
  floatN sums[SUMS];
  FOR_EACH_COMPONENT(entry, SUMS) sums[entry] = 0.0f;
  FOR_EACH_SITE_IN_COLUMN(site, layout) {
    floatN index[3];
    floatN lever[3];
    floatN slope[6];
    FOR_EACH_AXIS(axis) {
      index[axis] = to_float(index_along(site, axis));
      lever[axis] = (index[axis] - 0.5f * (layout.size[axis] - 1)) * spacing.along[axis];
      slope[axis] = unless_padding(layout, site, LOAD(gradient, layout, axis, site), 0.0f);
    }
    cross3(lever, slope, slope + 3);
    floatN position[3];
    apply_map(to_frame, index, position);
    const Cell cell = cell_at(frame_layout, position);
    const Plane plane = PLANE(frame, frame_layout, 0);
    const floatN moved = is_cubic ? sample_cubic(plane, frame_layout, cell) : sample_linear(plane, frame_layout, cell);
    const floatN still = unless_padding(layout, site, LOAD(reference, layout, 0, site), 0.0f);

    floatN offered = depth_weight(layout, margins, index);
    if (mask) offered *= weight_of_residual(LOAD(mask, layout, 0, site));
    offered = unless_padding(layout, site, offered, 0.0f);
    floatN shared = offered * depth_weight(frame_layout, frame_margins, position);
    if (frame_mask) shared *= weight_of_residual(sample_linear(PLANE(frame_mask, frame_layout, 0), frame_layout, cell));

    // Geman and McClure's weight.
    const floatN residual = gain * moved - still;
    const floatN damping = 1.0f + residual * per_limit * residual * per_limit;
    const floatN weight = shared / (damping * damping);
    FOR_EACH_COMPONENT(row, 6) {
      const floatN weighted = weight * slope[row];
      FOR_EACH_COMPONENT(column, row + 1) sums[MATRIX + row * (row + 1) / 2 + column] += weighted * slope[column];
      sums[RIGHT + row] += weighted * residual;
    }
    sums[WEIGHTED] += weight * still * still;
    sums[WEIGHTED + 1] += weight * moved * moved;
    sums[WEIGHTED + 2] += weight * dot3(slope, slope) * residual * residual;
    sums[PLAIN] += shared * still * still;
    sums[PLAIN + 1] += shared * moved * moved;
    sums[PLAIN + 2] += shared * still * moved;
    sums[PLAIN + 3] += shared;
    sums[PLAIN + 4] += offered;
  }
  global float4* own = partials + SUMS / 4 * group_number();
  FOR_EACH_COMPONENT(four, SUMS / 4) store_group_sum(lane_sums(&sums[4 * four]), items, own + four);
}
