// The determinant of I + ∇u, for all eight choices of one-sided differences: their least, or their mean, which is
// the determinant by central differences. Central differences alone miss folds of the interpolated field
// (Karaçalı and Davatzikos, 2004; Liu et al., 2024).
#include "stencil.cl"

// The columns of `voxel` are an undeformed voxel's edges, in the units and axes of u. If there is a `copy`, the field
// goes there on the way.
KERNEL jacobian(Layout layout, Map voxel, float per_volume, int want_least, const global float* restrict field,
                global float* restrict determinants, global float* restrict copy) {
  STENCIL(u, PLANE(field, layout, 0), layout, 3, ALL_AROUND);
  AWAIT_STENCILS();
  FOR_EACH_SITE(site, layout) {
    floatN edge[3][2][3];
    FOR_EACH_AXIS(axis) {
      FOR_EACH_AXIS(c) {
        const floatN ahead = forward_difference(u, c, site, axis);
        const floatN behind = here(u, c, site) - beside(u, c, site, axis, -1);
        edge[axis][0][c] = voxel.entries[4 * c + axis] + if_neighbour(layout, site, axis, 1, ahead, behind);
        edge[axis][1][c] = voxel.entries[4 * c + axis] + if_neighbour(layout, site, axis, -1, behind, ahead);
      }
    }
    floatN least = INFINITY;
    floatN sum = 0.0f;
    FOR_EACH_COMPONENT(corner, 4) {
      floatN normal[3];
      cross3(edge[1][corner % 2], edge[2][corner / 2], normal);
      FOR_EACH_COMPONENT(side, 2) {
        const floatN determinant = per_volume * dot3(edge[0][side], normal);
        least = min_of(least, determinant);
        sum += determinant;
      }
    }
    STORE(determinants, layout, 0, site, want_least ? least : 0.125f * sum);
    if (copy)
      FOR_EACH_AXIS(c) STORE(copy, layout, c, site, here(u, c, site));
  }
}
