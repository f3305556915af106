// For kernels that serve one voxel at a time.
#ifndef POSITIONS_CL
#define POSITIONS_CL

#include "sites.cl"

INLINE float3 load_position(const global float* positions, Layout layout, int offset) {
  return (float3)(load_one(PLANE(positions, layout, 0), offset), load_one(PLANE(positions, layout, 1), offset),
                  load_one(PLANE(positions, layout, 2), offset));
}

#endif
