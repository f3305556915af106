// The moving voxels around where a tile's centre points, with a halo, in __local memory.
#ifndef STAGED_BOX_CL
#define STAGED_BOX_CL

#include "displaced.cl"

// The halo of a flat tile would cost more than it saves; so by choosing the shape, the tuner chooses this too.
#define STAGES (COMPONENTS == 1 && LANES == 1 && !ROWS && TILE_Z >= 4)
#if STAGES

// A cubic reaches two voxels, and the third lets the field vary within the tile.
#define WARP_HALO 3
#define BOX(tile) ((tile) + 2 * WARP_HALO)
// Rows of eight work-items then start in different banks.
#define BOX_ROW (TILE_X == 8 && LOCAL_BYTES >= 32768 ? 24 : BOX(TILE_X))
#define BOX_SLICE (BOX_ROW * BOX(TILE_Y))

typedef struct {
  local float* cells;
  int first[3];
  bool is_filled;
} Box;

// Whether the alignment alone leaves most of a tile within the box.
INLINE bool keeps_tiles_upright(Map to_moving) {
  const float halves[3] = {0.5f * TILE_X, 0.5f * TILE_Y, 0.5f * TILE_Z};
  bool keeps = true;
  FOR_EACH_AXIS(row) {
    FOR_EACH_AXIS(column) keeps &= fabs(to_moving.entries[4 * row + column] - (row == column)) * halves[column] < 1.0f;
  }
  return keeps;
}

INLINE void stage_box(Box* box, Layout layout, Warping warping, const global float* field, Plane moving) {
  const int tile[3] = {TILE_X, TILE_Y, TILE_Z};
  int middle[3];
  FOR_EACH_AXIS(axis) middle[axis] = min(tile_origin(axis) + tile[axis] / 2, layout.size[axis] - 1);
  const Site centre = site_at(layout, middle[0], middle[1], middle[2]);
  float u[3];
  float position[3];
  FOR_EACH_AXIS(axis) u[axis] = LOAD(field, layout, axis, centre);
  position_in_moving(warping, centre, u, position);
  const Cell cell = cell_at(warping.moving, position);
  box->is_filled = keeps_tiles_upright(warping.to_moving);
  FOR_EACH_AXIS(axis) {
    const int nearest = cell.voxel[axis] + (cell.fraction[axis] > 0.5f);
    box->first[axis] = nearest - (middle[axis] - tile_origin(axis)) - WARP_HALO;
  }
  const int columns = box->is_filled ? BOX(TILE_X) * BOX(TILE_Y) : 0;
  for (int column = item_number(); column < columns; column += GROUP_ITEMS) {
    const int x = column % BOX(TILE_X);
    const int y = column / BOX(TILE_X);
    FOR_EACH_COMPONENT(z, BOX(TILE_Z)) {
      int at[3] = {x, y, z};
      FOR_EACH_AXIS(axis) at[axis] = clamp(box->first[axis] + at[axis], 0, warping.moving.size[axis] - 1);
      box->cells[z * BOX_SLICE + y * BOX_ROW + x] = load_one(moving, offset_of(warping.moving, at[0], at[1], at[2]));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE float4 weigh_staged_rows(const local float* taps, float4 weights) {
  return weights.x * vload4(0, taps) + weights.y * vload4(0, taps + BOX_ROW) +
         weights.z * vload4(0, taps + 2 * BOX_ROW) + weights.w * vload4(0, taps + 3 * BOX_ROW);
}

// As sample_cubic(). A site that points beyond the box reads global memory.
INLINE float sample_staged(Box box, Plane moving, Layout layout, Cell cell) {
  uint at[3];
  FOR_EACH_AXIS(axis) at[axis] = cell.voxel[axis] - 1 - box.first[axis];
  if (!box.is_filled || at[0] > BOX(TILE_X) - 4 || at[1] > BOX(TILE_Y) - 4 || at[2] > BOX(TILE_Z) - 4)
    return sample_cubic(moving, layout, cell);
  const local float* taps = box.cells + at[2] * BOX_SLICE + at[1] * BOX_ROW + at[0];
  const float4 wy = cubic_weights(cell.fraction[1]);
  const float4 wz = cubic_weights(cell.fraction[2]);
  return weigh_row(wz.x * weigh_staged_rows(taps, wy) + wz.y * weigh_staged_rows(taps + BOX_SLICE, wy) +
                       wz.z * weigh_staged_rows(taps + 2 * BOX_SLICE, wy) +
                       wz.w * weigh_staged_rows(taps + 3 * BOX_SLICE, wy),
                   cell.fraction[0]);
}

#endif
#endif
