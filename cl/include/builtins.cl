// The built-in functions that the kernels call. PoCL is given these in place of its own header, whose many thousands
// take longer to read than most kernels take to compile. A kernel that calls another still builds, but slowly.

#define BUILTIN __attribute__((overloadable))
#define BUILTIN_FORMULA __attribute__((overloadable, const))
#define BUILTIN_LOAD __attribute__((overloadable, pure))

BUILTIN_FORMULA size_t get_global_id(uint);
BUILTIN_FORMULA size_t get_global_offset(uint);
BUILTIN_FORMULA size_t get_group_id(uint);
BUILTIN_FORMULA size_t get_local_id(uint);
BUILTIN_FORMULA size_t get_num_groups(uint);
BUILTIN __attribute__((convergent)) void barrier(cl_mem_fence_flags);

// NOLINTBEGIN(bugprone-macro-parentheses)
// Each function is declared for all types that it takes, so that no argument is converted in silence.
#define DECLARE_FOR_TYPE(type, n)                           \
  BUILTIN_FORMULA type##n min(type##n, type##n);            \
  BUILTIN_FORMULA type##n max(type##n, type##n);            \
  BUILTIN_FORMULA type##n clamp(type##n, type##n, type##n); \
  BUILTIN_FORMULA float##n convert_float##n(type##n);       \
  BUILTIN_FORMULA int##n convert_int##n(type##n);           \
  BUILTIN_FORMULA ushort##n convert_ushort##n(type##n);

#define DECLARE_FOR_INTEGERS(type, n)      \
  DECLARE_FOR_TYPE(type, n)                \
  DECLARE_FOR_TYPE(u##type, n)             \
  BUILTIN_FORMULA u##type##n abs(type##n); \
  BUILTIN_FORMULA u##type##n abs(u##type##n);

#define DECLARE_IN_SPACE(space, n)                                \
  BUILTIN_LOAD float##n vload_half##n(size_t, const space half*); \
  BUILTIN void vstore_half##n(float##n, size_t, space half*);

#define DECLARE_FOR_WIDTH(n)                                  \
  DECLARE_FOR_TYPE(float, n)                                  \
  DECLARE_FOR_INTEGERS(char, n)                               \
  DECLARE_FOR_INTEGERS(short, n)                              \
  DECLARE_FOR_INTEGERS(int, n)                                \
  DECLARE_FOR_INTEGERS(long, n)                               \
  DECLARE_IN_SPACE(global, n)                                 \
  DECLARE_IN_SPACE(local, n)                                  \
  DECLARE_IN_SPACE(private, n)                                \
  BUILTIN_FORMULA float##n fabs(float##n);                    \
  BUILTIN_FORMULA float##n floor(float##n);                   \
  BUILTIN_FORMULA float##n fmax(float##n, float##n);          \
  BUILTIN_FORMULA float##n fmin(float##n, float##n);          \
  BUILTIN_FORMULA int##n isnan(float##n);                     \
  BUILTIN_FORMULA float##n log(float##n);                     \
  BUILTIN_FORMULA float##n native_divide(float##n, float##n); \
  BUILTIN_FORMULA float##n rsqrt(float##n);                   \
  BUILTIN_FORMULA float##n sqrt(float##n);

#define DECLARE_FOR_VECTORS(n)                                 \
  DECLARE_FOR_WIDTH(n)                                         \
  BUILTIN_FORMULA int##n min(int##n, int);                     \
  BUILTIN_FORMULA int##n max(int##n, int);                     \
  BUILTIN_FORMULA int##n clamp(int##n, int, int);              \
  BUILTIN_LOAD float##n vload##n(size_t, const global float*); \
  BUILTIN_LOAD float##n vload##n(size_t, const local float*);  \
  BUILTIN_LOAD float##n vload##n(size_t, const private float*);
// NOLINTEND(bugprone-macro-parentheses)

DECLARE_FOR_WIDTH()
DECLARE_FOR_VECTORS(2)
DECLARE_FOR_VECTORS(3)
DECLARE_FOR_VECTORS(4)
DECLARE_FOR_VECTORS(8)
DECLARE_FOR_VECTORS(16)

BUILTIN uint atomic_add(volatile global uint*, uint);
BUILTIN uint atomic_add(volatile local uint*, uint);
