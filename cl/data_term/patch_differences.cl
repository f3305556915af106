// The first step to the self-similarity context: the squared differences between a voxel's six neighbours.
#include "features.cl"
#include "sample.cl"

// Column k of `offsets` leads to a neighbour, in voxels, and its negative to the opposite one.
KERNEL patch_differences(Layout layout, Map offsets, const global STATE* restrict image,
                         global STATE* restrict differences) {
  // llvmpipe does not unroll the long loop below, and crashes on a computed index into an argument.
  float steps[3][3];
  FOR_EACH_AXIS(k)
    FOR_EACH_AXIS(axis) steps[k][axis] = offsets.entries[4 * axis + k];
  FOR_EACH_SITE(site, layout) {
    floatN neighbours[3][2];
    FOR_EACH_COMPONENT(neighbour, 6) {
      floatN position[3];
      FOR_EACH_AXIS(axis) {
        position[axis] =
            to_float(index_along(site, axis)) + (neighbour % 2 ? -1.0f : 1.0f) * steps[neighbour / 2][axis];
      }
      neighbours[neighbour / 2][neighbour % 2] =
          sample_linear(PLANE(image, layout, 0), layout, cell_at(layout, position));
    }
    // All pairs but the opposite ones.
    FOR_EACH_COMPONENT(pair, FEATURES) {
      const floatN difference = neighbours[pair / 4][pair % 2] - neighbours[(pair / 4 + 1) % 3][pair / 2 % 2];
      STORE(differences, layout, pair, site, DISTANCE_SCALE * difference * difference);
    }
  }
}
