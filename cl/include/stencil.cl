// Access to a site's six neighbours: from a tile and its halo in __local memory, or from global memory.
#ifndef STENCIL_CL
#define STENCIL_CL

#include "sites.cl"

// The faces of a tile that need a halo, as bits.
#define BEHIND(axis) (1 << (axis))
#define AHEAD(axis) (8 << (axis))
#define ALL_AHEAD (AHEAD(0) | AHEAD(1) | AHEAD(2))
#define ALL_AROUND (ALL_AHEAD | BEHIND(0) | BEHIND(1) | BEHIND(2))

#if TILES
#define HALO(faces, face) (((faces) & (face)) != 0)
#define SPAN(faces, axis, tile) ((tile) + HALO(faces, BEHIND(axis)) + HALO(faces, AHEAD(axis)))
#define CELLS(faces) (SPAN(faces, 0, TILE_X) * SPAN(faces, 1, TILE_Y) * SPAN(faces, 2, TILE_Z))

typedef struct {
  local float* cells;
  int faces;
} Stencil;

INLINE Stencil stage(local float* cells, Plane first, Layout layout, int components, int faces) {
  const int width = SPAN(faces, 0, TILE_X);
  const int height = SPAN(faces, 1, TILE_Y);
  for (int cell = item_number(); cell < CELLS(faces); cell += GROUP_ITEMS) {
    int at[3] = {cell % width, cell / width % height, cell / (width * height)};
    FOR_EACH_AXIS(axis) {
      at[axis] = clamp(at[axis] + tile_origin(axis) - HALO(faces, BEHIND(axis)), 0, layout.size[axis] - 1);
    }
    const int offset = offset_of(layout, at[0], at[1], at[2]);
    FOR_EACH_COMPONENT(component, components) {
      cells[component * CELLS(faces) + cell] = load_one(later_plane(first, layout, component), offset);
    }
  }
  const Stencil stencil = {cells, faces};
  return stencil;
}

#define STENCIL(name, first, layout, components, faces) \
  local float name##_cells[(components)*CELLS(faces)];  \
  const Stencil name = stage(name##_cells, first, layout, components, faces)
// Once all are done with the stencil, fills it with other planes.
#define RESTAGE(name, first, layout, components) stage(name##_cells, first, layout, components, name.faces)
#define AWAIT_STENCILS() barrier(CLK_LOCAL_MEM_FENCE)

// The value `step` voxels (-1, 0 or 1) along the axis; at the border, the site's own.
INLINE floatN beside(Stencil stencil, int component, Site site, int axis, int step) {
  int at[3];
  FOR_EACH_AXIS(a) at[a] = site.at[a] - tile_origin(a) + HALO(stencil.faces, BEHIND(a)) + (a == axis ? step : 0);
  const int cell = (at[2] * SPAN(stencil.faces, 1, TILE_Y) + at[1]) * SPAN(stencil.faces, 0, TILE_X) + at[0];
  return stencil.cells[component * CELLS(stencil.faces) + cell];
}
#else
typedef struct {
  Plane first;
  Layout layout;
} Stencil;

#define STENCIL(name, first, layout, components, faces) Stencil name = {first, layout}
#define RESTAGE(name, plane, layout, components) name.first = plane
#define AWAIT_STENCILS()

INLINE floatN beside(Stencil stencil, int component, Site site, int axis, int step) {
  const Layout layout = stencil.layout;
  const Plane plane = later_plane(stencil.first, layout, component);
  if (axis > 0) {
    const bool exists = step < 0 ? site.at[axis] > 0 : site.at[axis] + step < layout.size[axis];
    return load_lanes(plane, site.offset + (exists ? step : 0) * (axis == 1 ? layout.row : layout.slice));
  }
  const floatN own = load_lanes(plane, site.offset);
  if (step == 0) return own;
#if LANES == 4
  // GPUs split an unaligned vector into scalar loads, and all but one of those are in `own` already.
  const floatN shifted = step < 0 ? (floatN)(load_one(plane, site.offset - 1), own.xyz)
                                  : (floatN)(own.yzw, load_one(plane, site.offset + 4));
#else
  const floatN shifted = load_unaligned(plane, site.offset + step);
#endif
  return if_neighbour(layout, site, 0, step, shifted, own);
}
#endif

INLINE floatN here(Stencil stencil, int component, Site site) { return beside(stencil, component, site, 0, 0); }

// Zero at the last voxel.
INLINE floatN forward_difference(Stencil stencil, int component, Site site, int axis) {
  return beside(stencil, component, site, axis, 1) - here(stencil, component, site);
}

INLINE floatN rise_across(Stencil stencil, int component, Site site, int axis) {
  return beside(stencil, component, site, axis, 1) - beside(stencil, component, site, axis, -1);
}

// One-sided at the borders.
INLINE floatN central_difference(Stencil stencil, Layout layout, int component, Site site, int axis) {
  return difference_scale(layout, site, axis) * rise_across(stencil, component, site, axis);
}

#endif
