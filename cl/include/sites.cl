// Which voxels a work-item serves. A work-group serves one tile, in as many turns as it needs.
#ifndef SITES_CL
#define SITES_CL

#include "layout.cl"

#if CAPS_REGISTERS
// NVIDIA ignores a cap on registers in a kernel that states its work-group size.
#define KERNEL kernel void
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, GROUP_Z))) void
#endif
#define GROUP_ITEMS (GROUP_X * GROUP_Y * GROUP_Z)

// A long launch is split along z by an offset, which OpenCL's own get_group_id() leaves out.
INLINE size_t group_in_whole_launch(uint axis) {
  return get_group_id(axis) + (axis == 2 ? get_global_offset(2) / GROUP_Z : 0);
}
#undef get_group_id
#define get_group_id group_in_whole_launch

// LANES voxels along x, from `at` on. Lanes past the end of the row are padding.
typedef struct {
  int at[3];
  int offset;
  bool inside;
} Site;

INLINE Site site_at(Layout layout, int x, int y, int z) {
  const bool inside = x < layout.size[0] && y < layout.size[1] && z < layout.size[2];
  const Site site = {{x, y, z}, offset_of(layout, x, y, z), inside};
  return site;
}

INLINE int item_number(void) { return (get_local_id(2) * GROUP_Y + get_local_id(1)) * GROUP_X + get_local_id(0); }

INLINE int group_number(void) {
  return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}

INLINE int tile_origin(int axis) {
  return (int)get_group_id(axis) * (axis == 0 ? TILE_X : axis == 1 ? TILE_Y : TILE_Z);
}

#if ROWS
// One work-item walks whole rows.
#define FOR_EACH_SITE_FROM(site, layout, first_z)                                            \
  for (int z_ = (first_z); z_ < min((first_z) + TILE_Z, (layout).size[2]); ++z_)             \
    for (int y_ = tile_origin(1); y_ < min(tile_origin(1) + TILE_Y, (layout).size[1]); ++y_) \
      for (Site site = site_at(layout, 0, y_, z_); site.at[0] < (layout).size[0];            \
           site.at[0] += LANES, site.offset += LANES)
#else
#define TURNS_X (TILE_X / (GROUP_X * LANES))
#define TURNS_Y (TILE_Y / GROUP_Y)
#define TURNS (TURNS_X * TURNS_Y * (TILE_Z / GROUP_Z))

INLINE Site site_in_turn(Layout layout, int first_z, int turn) {
  return site_at(layout, tile_origin(0) + (turn % TURNS_X * GROUP_X + (int)get_local_id(0)) * LANES,
                 tile_origin(1) + turn / TURNS_X % TURNS_Y * GROUP_Y + (int)get_local_id(1),
                 first_z + turn / (TURNS_X * TURNS_Y) * GROUP_Z + (int)get_local_id(2));
}

#define FOR_EACH_SITE_FROM(site, layout, first_z) \
  for (int turn = 0; turn < TURNS; ++turn)        \
    for (Site site = site_in_turn(layout, first_z, turn); site.inside; site.inside = false)
#endif

#define FOR_EACH_SITE(site, layout) FOR_EACH_SITE_FROM(site, layout, tile_origin(2))

// For sums: few work-groups are launched along z, and they take turns at the tiles of their column.
#define FOR_EACH_SITE_IN_COLUMN(site, layout)                                                                \
  for (int tile_z_ = tile_origin(2); tile_z_ < (layout).size[2]; tile_z_ += (int)get_num_groups(2) * TILE_Z) \
  FOR_EACH_SITE_FROM(site, layout, tile_z_)

#define LOAD(buffer, layout, component, site) load_lanes(PLANE(buffer, layout, component), (site).offset)
#define STORE(buffer, layout, component, site, value) \
  store_lanes(PLANE(buffer, layout, component), (site).offset, value)

INLINE intN index_along(Site site, int axis) { return axis == 0 ? site.at[0] + lane_numbers() : (intN)(site.at[axis]); }

// Picks `inside` where the voxel `step` further along the axis exists, and `outside` elsewhere.
INLINE floatN if_neighbour(Layout layout, Site site, int axis, int step, floatN inside, floatN outside) {
  if (axis > 0)
    return (step < 0 ? site.at[axis] + step >= 0 : site.at[axis] + step < layout.size[axis]) ? inside : outside;
  const intN x = index_along(site, 0) + step;
  return (step < 0 ? x >= 0 : x < layout.size[0]) ? inside : outside;
}

// One over the distance between a site's two neighbours, of which at a border it is one itself.
INLINE floatN difference_scale(Layout layout, Site site, int axis) {
  return if_neighbour(layout, site, axis, -1, if_neighbour(layout, site, axis, 1, 0.5f, 1.0f), 1.0f);
}

INLINE floatN unless_padding(Layout layout, Site site, floatN value, floatN padding) {
  return if_neighbour(layout, site, 0, 0, value, padding);
}

INLINE void apply_map(Map map, const floatN point[3], floatN image[3]) {
  FOR_EACH_AXIS(axis) {
    image[axis] = map.entries[4 * axis] * point[0] + map.entries[4 * axis + 1] * point[1] +
                  map.entries[4 * axis + 2] * point[2] + map.entries[4 * axis + 3];
  }
}

#endif
