// Gives each cell the mean base and the mean proximal map of its voxels. Such a mean is itself a proximal map, that of
// the proximal average (Bauschke, Goebel, Lucet and Wang, 2008).
#include "cells.cl"
#include "form.cl"

// The voxel's map for the step y − base, new step = step − K·step − c.
INLINE void map_of_step(Layout layout, Site voxel, float per_tau_lambda, float huber_data,
                        const global STATE* data_term, const floatN base[3], floatN map[FORM_PLANES]) {
#if QUADRATIC
  FOR_EACH_COMPONENT(entry, FORM_PLANES) map[entry] = LOAD(data_term, layout, entry, voxel);
  FOR_EACH_AXIS(row) {
    FOR_EACH_AXIS(column) map[LINEAR + row] += entry_of(map, row, column) * base[column];
  }
#else
  // That of the parabola which touches the Huber norm at the base.
  floatN gradient[3];
  FOR_EACH_AXIS(axis) gradient[axis] = LOAD(data_term, layout, axis, voxel);
  const floatN residual = LOAD(data_term, layout, 3, voxel) + dot3(gradient, base);
  const floatN scale = 1.0f / (dot3(gradient, gradient) + per_tau_lambda * max_of(fabs(residual), huber_data) + 1e-12f);
  FOR_EACH_COMPONENT(entry, FORM_PLANES) map[entry] = 0.0f;
  add_square(map, gradient, residual);
  FOR_EACH_COMPONENT(entry, FORM_PLANES) map[entry] *= scale;
#endif
}

KERNEL pool(Layout layout, Stride stride, Layout fine, float per_tau_lambda, float huber_data,
            const global STATE* restrict data_term, const global STATE* restrict base, global STATE* restrict maps,
            global STATE* restrict pooled_base) {
  FOR_EACH_SITE(site, layout) {
    floatN map[FORM_PLANES] = {0.0f};
    floatN mean_base[3] = {0.0f};
    float count = 0.0f;
    FOR_EACH_VOXEL_OF_CELL(voxel, fine, site, stride) {
      floatN own_base[3];
      floatN own_map[FORM_PLANES];
      FOR_EACH_AXIS(axis) own_base[axis] = LOAD(base, fine, axis, voxel);
      map_of_step(fine, voxel, per_tau_lambda, huber_data, data_term, own_base, own_map);
      FOR_EACH_AXIS(axis) mean_base[axis] += own_base[axis];
      FOR_EACH_COMPONENT(entry, FORM_PLANES) map[entry] += own_map[entry];
      count += 1.0f;
    }
    FOR_EACH_AXIS(axis) mean_base[axis] *= 1.0f / count;
    FOR_EACH_AXIS(row) {
      FOR_EACH_AXIS(column) map[LINEAR + row] -= entry_of(map, row, column) * mean_base[column];
      STORE(pooled_base, layout, row, site, mean_base[row]);
    }
    // A cell that the border cuts short pulls less, or each of its voxels would count for more than the others.
    const float share = 1.0f / (min(stride.y, fine.size[1]) * min(stride.z, fine.size[2]));
    FOR_EACH_COMPONENT(entry, FORM_PLANES) STORE(maps, layout, entry, site, share * map[entry]);
  }
}
