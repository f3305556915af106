// Evaluates a B-spline of SUPPORT taps along each axis where `target` holds a number, and elsewhere stores `outside`.
#include "positions.cl"

// The weight of each tap as a polynomial in the position's fraction, highest power first.
#if SUPPORT == 4
#define DIVISOR 6.0f
constant float polynomials[4][4] = {{-1, 3, -3, 1}, {3, -6, 0, 4}, {-3, 3, 3, 1}, {1, 0, 0, 0}};
#else
#define DIVISOR 120.0f
constant float polynomials[6][6] = {{-1, 5, -10, 10, -5, 1},    {5, -20, 20, 20, -50, 26}, {-10, 30, 0, -60, 0, 66},
                                    {10, -20, -20, 20, 50, 26}, {-5, 5, 10, 10, 5, 1},     {1, 0, 0, 0, 0, 0}};
#endif

INLINE float tap_weight(int tap, float fraction) {
  float weight = 0.0f;
  FOR_EACH_COMPONENT(power, SUPPORT) weight = weight * fraction + polynomials[tap][power];
  return weight * (1.0f / DIVISOR);
}

// The volume is mirrored about its first and last voxel.
INLINE int tap_voxel(int tap, float cell, int size) {
  const int voxel = (int)cell + tap - (SUPPORT / 2 - 1);
  if (voxel >= 0 && voxel < size) return voxel;
  if (size == 1) return 0;
  const int period = 2 * size - 2;
  const int folded = (int)abs(voxel) % period;
  return folded < size ? folded : period - folded;
}

// Only one slice's taps are unrolled, which keeps the code short and the registers few.
INLINE float spline_at(Plane plane, Layout layout, float3 position) {
  const float3 cell = floor(position);
  const float3 fraction = position - cell;
  int columns[SUPPORT];
  int rows[SUPPORT];
  float column_weights[SUPPORT];
  float row_weights[SUPPORT];
  FOR_EACH_COMPONENT(tap, SUPPORT) {
    const int x = tap_voxel(tap, cell.x, layout.size[0]);
    const int y = tap_voxel(tap, cell.y, layout.size[1]);
    columns[tap] = X_OFFSET(layout, x);
    rows[tap] = Y_OFFSET(layout, y);
    column_weights[tap] = tap_weight(tap, fraction.x);
    row_weights[tap] = tap_weight(tap, fraction.y);
  }
  float value = 0.0f;
  _Pragma("unroll 1") for (int k = 0; k < SUPPORT; ++k) {
    const int slice = Z_OFFSET(layout, tap_voxel(k, cell.z, layout.size[2]));
    float in_slice = 0.0f;
    FOR_EACH_COMPONENT(j, SUPPORT) {
      float in_row = 0.0f;
      FOR_EACH_COMPONENT(i, SUPPORT) in_row += column_weights[i] * load_one(plane, slice + rows[j] + columns[i]);
      in_slice += row_weights[j] * in_row;
    }
    value += tap_weight(k, fraction.z) * in_slice;
  }
  return value;
}

KERNEL spline(Layout layout, const global float* restrict positions, float outside, Layout source_layout,
              const global float* restrict coefficients, global float* restrict target) {
  FOR_EACH_SITE(site, layout) {
    for (int lane = 0; lane < LANES && site.at[0] + lane < layout.size[0]; ++lane) {
      const int offset = site.offset + lane;
      float value = outside;
      if (!isnan(load_one(PLANE(target, layout, 0), offset)))
        value =
            spline_at(PLANE(coefficients, source_layout, 0), source_layout, load_position(positions, layout, offset));
      store_one(PLANE(target, layout, 0), offset, value);
    }
  }
}
