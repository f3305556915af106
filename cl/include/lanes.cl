// `real` holds LANES neighbours along x, so that one formula serves scalar GPUs and vector CPUs.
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

typedef WIDE(float) real;
typedef WIDE(int) whole;

typedef union {
  real all;
  float lane[LANES];
} RealLanes;

typedef union {
  whole all;
  int lane[LANES];
} WholeLanes;

INLINE whole lane_numbers(void) {
  WholeLanes numbers;
  FOR_EACH_COMPONENT(lane, LANES) numbers.lane[lane] = lane;
  return numbers.all;
}

// Unlike the built-ins, these are single instructions on PoCL. A NaN in `a` yields `b`.
INLINE real lesser(real a, real b) { return a < b ? a : b; }
INLINE real greater(real a, real b) { return a > b ? a : b; }
INLINE real within(real value, real low, real high) { return lesser(greater(value, low), high); }
INLINE real to_real(whole value) { return WIDE(convert_float)(value); }
INLINE whole truncated(real value) { return WIDE(convert_int)(value); }
#if ROWS
INLINE real inverse_root(real value) { return 1.0f / sqrt(value); }
INLINE real quotient(real a, real b) { return a / b; }
#else
INLINE real inverse_root(real value) { return rsqrt(value); }
INLINE real quotient(real a, real b) { return native_divide(a, b); }
#endif
INLINE real dot3(const real a[3], const real b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

INLINE void cross3(const real a[3], const real b[3], real product[3]) {
  FOR_EACH_AXIS(c) product[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

// Solves matrix·x = right by Cramer's rule, and returns the determinant.
INLINE real solve3(real matrix[3][3], const real right[3], real x[3]) {
  real column[3][3];
  FOR_EACH_AXIS(c) cross3(matrix[(c + 1) % 3], matrix[(c + 2) % 3], column[c]);
  const real determinant = dot3(matrix[0], column[0]);
  FOR_EACH_AXIS(c) x[c] = (column[0][c] * right[0] + column[1][c] * right[1] + column[2][c] * right[2]) / determinant;
  return determinant;
}

#endif
