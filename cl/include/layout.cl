// Where voxels lie in a buffer, and how they are loaded and stored. Mirrors src/device/planes.h.
#ifndef LAYOUT_CL
#define LAYOUT_CL

#include "lanes.cl"

// Elements before a plane's first voxel, so that a vector may start just outside it.
#define MARGIN 64

// Rows are padded, and the padding may hold NaN: leave it out by a selection, not by multiplying it by zero.
typedef struct {
  int size[3];
  int row;
  int slice;
  int plane;
} Layout;

typedef struct {
  float along[3];
} PerAxis;

// An affine map: three rows of (x, y, z, offset). No argument holds an array of arrays, whose size Mesa 22 gets wrong.
typedef struct {
  float entries[12];
} Map;

// With BRICKS, 8×8 voxels of a slice lie together, so that narrow tiles use whole memory transactions.
#if BRICKS
#define X_OFFSET(layout, x) (((x) & ~7) * 8 + ((x)&7))
#define Y_OFFSET(layout, y) (((y) & ~7) * (layout).row + ((y)&7) * 8)
#else
#define X_OFFSET(layout, x) (x)
#define Y_OFFSET(layout, y) ((y) * (layout).row)
#endif
#define Z_OFFSET(layout, z) ((z) * (layout).slice + MARGIN)

INLINE int offset_of(Layout layout, int x, int y, int z) {
  return X_OFFSET(layout, x) + Y_OFFSET(layout, y) + Z_OFFSET(layout, z);
}

// One component of a buffer. Kernels declare half storage as ushort, which needs no extension.
typedef struct {
  global char* data;
  bool is_half;
} Plane;

#define PLANE(buffer, layout, component) \
  plane_at((global char*)((buffer) + (size_t)(component) * (layout).plane), sizeof(*(buffer)) == 2)

INLINE Plane plane_at(global char* data, bool is_half) {
  const Plane plane = {data, is_half};
  return plane;
}

INLINE Plane later_plane(Plane first, Layout layout, int component) {
  return plane_at(first.data + (size_t)component * layout.plane * (first.is_half ? 2 : 4), first.is_half);
}

INLINE float load_one(Plane plane, int offset) {
  return plane.is_half ? vload_half(0, (global half*)plane.data + offset) : ((global float*)plane.data)[offset];
}

INLINE void store_one(Plane plane, int offset, float value) {
  if (plane.is_half) {
    vstore_half(value, 0, (global half*)plane.data + offset);
  } else {
    ((global float*)plane.data)[offset] = value;
  }
}

#if LANES == 1
#define load_lanes load_one
#define load_unaligned load_one
#define store_lanes store_one
#else
// Halves pass through an integer vector, so that they move in one wide access.
INLINE floatN load_lanes(Plane plane, int offset) {
  if (!plane.is_half) return *(global floatN*)((global float*)plane.data + offset);
  const WIDE(ushort) bits = *(global WIDE(ushort)*)((global ushort*)plane.data + offset);
  return WIDE(vload_half)(0, (const half*)&bits);
}

INLINE floatN load_unaligned(Plane plane, int offset) {
  return plane.is_half ? WIDE(vload_half)(0, (global half*)plane.data + offset)
                       : WIDE(vload)(0, (global float*)plane.data + offset);
}

INLINE void store_lanes(Plane plane, int offset, floatN value) {
  if (plane.is_half) {
    WIDE(ushort) bits;
    WIDE(vstore_half)(value, 0, (half*)&bits);
    *(global WIDE(ushort)*)((global ushort*)plane.data + offset) = bits;
  } else {
    *(global floatN*)((global float*)plane.data + offset) = value;
  }
}
#endif

INLINE floatN gather(Plane plane, intN offsets) {
  const IntLanes at = {offsets};
  FloatLanes values;
  FOR_EACH_COMPONENT(lane, LANES) values.lane[lane] = load_one(plane, at.lane[lane]);
  return values.all;
}

#endif
