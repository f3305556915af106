// `floatN` holds LANES neighbours along x, so that one formula serves scalar GPUs and vector CPUs.
#ifndef LANES_CL
#define LANES_CL

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#if LANES == 1
#define WIDE(name) name
#else
#define WIDE(name) JOIN(name, LANES)
#endif

// Structs and arrays stay in registers only once their helpers are inlined and their loops unrolled.
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define FOR_EACH_COMPONENT(index, count) UNROLLED for (int index = 0; index < (count); ++index)
#define FOR_EACH_AXIS(axis) FOR_EACH_COMPONENT(axis, 3)

typedef WIDE(float) floatN;
typedef WIDE(int) intN;

typedef union {
  floatN all;
  float lane[LANES];
} FloatLanes;

typedef union {
  intN all;
  int lane[LANES];
} IntLanes;

INLINE intN lane_numbers(void) {
  IntLanes numbers;
  FOR_EACH_COMPONENT(lane, LANES) numbers.lane[lane] = lane;
  return numbers.all;
}

// Unlike the built-ins, these are single instructions on PoCL. A NaN in `a` yields `b`.
INLINE floatN min_of(floatN a, floatN b) { return a < b ? a : b; }
INLINE floatN max_of(floatN a, floatN b) { return a > b ? a : b; }
INLINE floatN clamp_to(floatN value, floatN low, floatN high) { return min_of(max_of(value, low), high); }
INLINE floatN to_float(intN value) { return WIDE(convert_float)(value); }
INLINE intN truncated(floatN value) { return WIDE(convert_int)(value); }
#if ROWS
INLINE floatN inverse_root(floatN value) { return 1.0f / sqrt(value); }
INLINE floatN quotient(floatN a, floatN b) { return a / b; }
#else
INLINE floatN inverse_root(floatN value) { return rsqrt(value); }
INLINE floatN quotient(floatN a, floatN b) { return native_divide(a, b); }
#endif
INLINE floatN dot3(const floatN a[3], const floatN b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

INLINE floatN huber(floatN size, float corner) {
  return size < corner ? size * size / (2.0f * corner) : size - 0.5f * corner;
}

INLINE void cross3(const floatN a[3], const floatN b[3], floatN product[3]) {
  FOR_EACH_AXIS(c) product[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

// Solves matrix·x = right by Cramer's rule, and returns the determinant.
INLINE floatN solve3(floatN matrix[3][3], const floatN right[3], floatN x[3]) {
  floatN column[3][3];
  FOR_EACH_AXIS(c) cross3(matrix[(c + 1) % 3], matrix[(c + 2) % 3], column[c]);
  const floatN determinant = dot3(matrix[0], column[0]);
  FOR_EACH_AXIS(c) x[c] = (column[0][c] * right[0] + column[1][c] * right[1] + column[2][c] * right[2]) / determinant;
  return determinant;
}

#endif
