// Turns voxels into missing ones where the nearest voxel of a mask, on any grid, is zero or absent.
#include "sample.cl"

KERNEL exclude(Layout layout, Map to_mask, Layout mask_layout, const global float* restrict mask,
               global float* restrict values) {
  FOR_EACH_SITE(site, layout) {
    floatN index[3];
    floatN position[3];
    FOR_EACH_AXIS(axis) index[axis] = to_float(index_along(site, axis));
    apply_map(to_mask, index, position);
    const floatN inside = is_inside(mask_layout, position);
    FOR_EACH_AXIS(axis) position[axis] += 0.5f;
    const Cell nearest = cell_at(mask_layout, position);
    const floatN mark = gather(PLANE(mask, mask_layout, 0), X_OFFSET(mask_layout, nearest.voxel[0]) +
                                                                Y_OFFSET(mask_layout, nearest.voxel[1]) +
                                                                Z_OFFSET(mask_layout, nearest.voxel[2]));
    STORE(values, layout, 0, site, inside * fabs(mark) > 0.0f ? LOAD(values, layout, 0, site) : (floatN)(NAN));
  }
}
