// Interpolation at positions in voxel indices. Positions outside the volume clamp to its border.
#ifndef SAMPLE_CL
#define SAMPLE_CL

#include "sites.cl"

// The voxel at or before each position, and how far the position lies beyond it.
typedef struct {
  intN voxel[3];
  floatN fraction[3];
} Cell;

INLINE Cell cell_at(Layout layout, const floatN position[3]) {
  Cell cell;
  FOR_EACH_AXIS(axis) {
    const floatN clamped = clamp_to(position[axis], 0.0f, layout.size[axis] - 1.0f);
    cell.voxel[axis] = truncated(clamped);
    cell.fraction[axis] = clamped - to_float(cell.voxel[axis]);
  }
  return cell;
}

// 1 up to half a voxel beyond the border voxels' centres, and 0 farther out.
INLINE floatN is_inside(Layout layout, const floatN position[3]) {
  floatN inside = 1.0f;
  FOR_EACH_AXIS(axis) {
    inside = position[axis] >= -0.5f && position[axis] < layout.size[axis] - 0.5f ? inside : (floatN)(0.0f);
  }
  return inside;
}

INLINE floatN blend(floatN from, floatN to, floatN fraction) { return from + fraction * (to - from); }

// Also gives the slope of the interpolant along each axis, which costs nothing where it is not used.
INLINE floatN sample_linear_with_gradient(Plane plane, Layout layout, Cell cell, floatN gradient[3]) {
  intN next[3];
  // The last voxel is named outright: Oclgrind miscomputes the shorter code that `voxel + 1 : voxel` compiles to.
  FOR_EACH_AXIS(axis) {
    const int last = layout.size[axis] - 1;
    next[axis] = cell.voxel[axis] < last ? cell.voxel[axis] + 1 : (intN)(last);
  }
  floatN slices[2];
  floatN slopes[2][2];
  FOR_EACH_COMPONENT(k, 2) {
    floatN rows[2];
    floatN rises[2];
    FOR_EACH_COMPONENT(j, 2) {
      const intN row = Y_OFFSET(layout, j ? next[1] : cell.voxel[1]) + Z_OFFSET(layout, k ? next[2] : cell.voxel[2]);
      const floatN before = gather(plane, row + X_OFFSET(layout, cell.voxel[0]));
      rises[j] = gather(plane, row + X_OFFSET(layout, next[0])) - before;
      rows[j] = before + cell.fraction[0] * rises[j];
    }
    slices[k] = blend(rows[0], rows[1], cell.fraction[1]);
    slopes[0][k] = blend(rises[0], rises[1], cell.fraction[1]);
    slopes[1][k] = rows[1] - rows[0];
  }
  FOR_EACH_COMPONENT(axis, 2) gradient[axis] = blend(slopes[axis][0], slopes[axis][1], cell.fraction[2]);
  gradient[2] = slices[1] - slices[0];
  return blend(slices[0], slices[1], cell.fraction[2]);
}

INLINE floatN sample_linear(Plane plane, Layout layout, Cell cell) {
  floatN unused[3];
  return sample_linear_with_gradient(plane, layout, cell, unused);
}

// Lagrange's cubic through four voxels. Catmull-Rom's would bias shifts of a quarter voxel by a hundredth.
INLINE float4 cubic_weights(float t) {
  const float4 cubic = (float4)(-1.0f, 3.0f, -3.0f, 1.0f) / 6.0f;
  const float4 quadratic = (float4)(0.5f, -1.0f, 0.5f, 0.0f);
  const float4 linear = (float4)(-2.0f, -3.0f, 6.0f, -1.0f) / 6.0f;
  return ((cubic * t + quadratic) * t + linear) * t + (float4)(0.0f, 1.0f, 0.0f, 0.0f);
}

INLINE int4 four_taps(int voxel, int size) {
  return (int4)(voxel > 0 ? voxel - 1 : 0, voxel, min(voxel + 1, size - 1), min(voxel + 2, size - 1));
}

INLINE float4 load_taps(Plane plane, int row, int4 x, bool adjacent) {
  if (adjacent) {
    return plane.is_half ? vload_half4(0, (global half*)plane.data + row + x.x)
                         : vload4(0, (global float*)plane.data + row + x.x);
  }
  return (float4)(load_one(plane, row + x.x), load_one(plane, row + x.y), load_one(plane, row + x.z),
                  load_one(plane, row + x.w));
}

INLINE float4 weigh_rows(Plane plane, int4 rows, int4 x, bool adjacent, float4 weights) {
  return weights.x * load_taps(plane, rows.x, x, adjacent) + weights.y * load_taps(plane, rows.y, x, adjacent) +
         weights.z * load_taps(plane, rows.z, x, adjacent) + weights.w * load_taps(plane, rows.w, x, adjacent);
}

INLINE float4 weigh_slices(Plane plane, int4 x, int4 y, int4 z, bool adjacent, float4 wy, float4 wz) {
  return wz.x * weigh_rows(plane, y + z.x, x, adjacent, wy) + wz.y * weigh_rows(plane, y + z.y, x, adjacent, wy) +
         wz.z * weigh_rows(plane, y + z.z, x, adjacent, wy) + wz.w * weigh_rows(plane, y + z.w, x, adjacent, wy);
}

INLINE float weigh_row(float4 row, float fraction) {
  const float4 terms = row * cubic_weights(fraction);
  return (terms.x + terms.y) + (terms.z + terms.w);
}

// Each lane has its own 64 taps, so here the vectors run along the taps of one row.
INLINE floatN sample_cubic(Plane plane, Layout layout, Cell cell) {
  const IntLanes voxel[3] = {{cell.voxel[0]}, {cell.voxel[1]}, {cell.voxel[2]}};
  const FloatLanes fraction[3] = {{cell.fraction[0]}, {cell.fraction[1]}, {cell.fraction[2]}};
  FloatLanes values;
  for (int lane = 0; lane < LANES; ++lane) {
    const int4 x = X_OFFSET(layout, four_taps(voxel[0].lane[lane], layout.size[0]));
    const int4 y = Y_OFFSET(layout, four_taps(voxel[1].lane[lane], layout.size[1]));
    const int4 z = Z_OFFSET(layout, four_taps(voxel[2].lane[lane], layout.size[2]));
    const float4 wy = cubic_weights(fraction[1].lane[lane]);
    const float4 wz = cubic_weights(fraction[2].lane[lane]);
    const float4 row = !BRICKS && x.w - x.x == 3 ? weigh_slices(plane, x, y, z, true, wy, wz)
                                                 : weigh_slices(plane, x, y, z, false, wy, wz);
    values.lane[lane] = weigh_row(row, fraction[0].lane[lane]);
  }
  return values.all;
}

#endif
