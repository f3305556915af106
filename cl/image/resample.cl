// Interpolates a volume trilinearly at to_source·(x, y, z, 1) + of_vector·u, as ITK's resampling does.
#include "sample.cl"

// Without a field, u is zero. `outside` stands in where the volume has no voxel, unless it `clamps`.
KERNEL resample(Layout layout, Map to_source, Map of_vector, const global float* restrict field, int clamps,
                float outside, int components, Layout source_layout, const global SOURCE* restrict source,
                global float* restrict target) {
  FOR_EACH_SITE(site, layout) {
    floatN index[3];
    floatN position[3];
    FOR_EACH_AXIS(axis) index[axis] = to_float(index_along(site, axis));
    apply_map(to_source, index, position);
    if (field) {
      floatN u[3];
      floatN shift[3];
      FOR_EACH_AXIS(axis) u[axis] = LOAD(field, layout, axis, site);
      apply_map(of_vector, u, shift);
      FOR_EACH_AXIS(axis) position[axis] += shift[axis];
    }
    const Cell cell = cell_at(source_layout, position);
    const floatN inside = clamps ? (floatN)(1.0f) : is_inside(source_layout, position);
    for (int c = 0; c < components; ++c) {
      const floatN value = sample_linear(PLANE(source, source_layout, c), source_layout, cell);
      STORE(target, layout, c, site, inside > 0.0f && fabs(value) < INFINITY ? value : (floatN)(outside));
    }
  }
}
