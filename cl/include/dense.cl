// A volume as the host holds it: no padding, and axes in the file's order.
#ifndef DENSE_CL
#define DENSE_CL

#include "sites.cl"

// Where the device's voxel (0, 0, 0) lies in the host's array, and how far one step along each axis leads.
typedef struct {
  int first;
  int stride[3];
} Dense;

INLINE int dense_offset(Dense dense, Site site, int lane) {
  return dense.first + (site.at[0] + lane) * dense.stride[0] + site.at[1] * dense.stride[1] +
         site.at[2] * dense.stride[2];
}

#endif
