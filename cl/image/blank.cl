// Marks with 1 the voxels that hold the blank's value and lie in or beside its region, which is given on any grid.
#include "sample.cl"

// Above the rounding of halves.
#define TOLERANCE 0.001f

KERNEL blank(Layout layout, float value, Map to_region, Layout region_layout, const global float* restrict region,
             const global STATE* restrict image, global STATE* restrict marks) {
  FOR_EACH_SITE(site, layout) {
    floatN index[3];
    floatN position[3];
    FOR_EACH_AXIS(axis) index[axis] = to_float(index_along(site, axis));
    apply_map(to_region, index, position);
    const floatN share =
        sample_linear(PLANE(region, region_layout, 0), region_layout, cell_at(region_layout, position));
    STORE(marks, layout, 0, site,
          share > 0.0f && fabs(LOAD(image, layout, 0, site) - value) < TOLERANCE ? (floatN)(1.0f) : (floatN)(0.0f));
  }
}
