// Block matching (Ourselin et al., 2001). Each work-group tries every whole-voxel shift within reach for one patch of
// the fixed image, and compares the best correlation with the one that the present field gives.
#include "sites.cl"

#define MOST_SIDE 5

// Mirrors PatchGrid in src/ops/search/match.h.
typedef struct {
  int size[3];
  int stride[3];
  int reach[3];
} Patches;

// Mirrors Match in src/ops/search/match.h.
typedef struct {
  float best;
  float present;
  int shift[3];
} Match;

typedef struct {
  float correlation;
  int candidate;
} Best;

// The earlier candidate wins a tie, so that the result does not depend on how the work is shared.
INLINE Best better(Best a, Best b) {
  return b.correlation > a.correlation || (b.correlation == a.correlation && b.candidate < a.candidate) ? b : a;
}

// For each lane, the best correlation in a column of candidates, and the first row that has it.
typedef struct {
  floatN correlation;
  intN row;
} ColumnBest;

// A patch of the fixed image less its mean. Its rows fill the last of MOST_SIDE slots, which run fastest in `values`.
typedef struct {
  float values[MOST_SIDE * MOST_SIDE * MOST_SIDE];
  float energy;  // The sum of the squares; 0 if much of the patch is untrusted.
} Pattern;

// Tries the patch that starts at `corner`, those beyond it along x in the further lanes, and `rows` such along y. Each
// row of the image is loaded once, and serves all the candidates that hold it: they pass through the slots in turn.
INLINE ColumnBest scan_column(local const Pattern* pattern, float noise, bool any_contrast, Patches patches,
                              Plane image, Layout layout, const int corner[3], int rows) {
  const float voxels = patches.size[0] * patches.size[1] * patches.size[2];
  const float noise_energy = voxels * noise * noise;
  floatN sums[MOST_SIDE + 1];
  floatN squares[MOST_SIDE + 1];
  floatN products[MOST_SIDE + 1];
  FOR_EACH_COMPONENT(slot, MOST_SIDE + 1) sums[slot] = squares[slot] = products[slot] = 0.0f;
  ColumnBest best = {-INFINITY, 0};
  for (int y = 0; y < rows + patches.size[1] - 1; ++y) {
    floatN row_sum = 0.0f;
    floatN row_squares = 0.0f;
    FOR_EACH_COMPONENT(back, MOST_SIDE) products[MOST_SIDE - back] = products[MOST_SIDE - back - 1];
    local const float* weights = pattern->values;
    for (int z = 0; z < patches.size[2]; ++z) {
      for (int x = 0; x < patches.size[0]; ++x) {
        const floatN value = load_unaligned(image, offset_of(layout, corner[0] + x, corner[1] + y, corner[2] + z));
        row_sum += value;
        row_squares += value * value;
        FOR_EACH_COMPONENT(slot, MOST_SIDE) products[slot + 1] += value * weights[x * MOST_SIDE + slot];
      }
      weights += MOST_SIDE * MOST_SIDE;
    }
    FOR_EACH_COMPONENT(back, MOST_SIDE) {
      const int slot = MOST_SIDE - back;
      sums[slot] = back < patches.size[1] ? sums[slot - 1] + row_sum : (floatN)(0.0f);
      squares[slot] = back < patches.size[1] ? squares[slot - 1] + row_squares : (floatN)(0.0f);
    }
    const int finished = y - (patches.size[1] - 1);
    if (finished < 0) continue;
    const floatN energy = max_of(squares[MOST_SIDE] - sums[MOST_SIDE] * sums[MOST_SIDE] / voxels, 0.0f);
    floatN correlation = products[MOST_SIDE] * inverse_root((pattern->energy + noise_energy) * (energy + noise_energy));
    if (any_contrast) correlation = fabs(correlation);
    best.row = correlation > best.correlation ? (intN)(finished) : best.row;
    best.correlation = max_of(correlation, best.correlation);
  }
  return best;
}

INLINE int place_in_pattern(Patches patches, int voxel) {
  const int row = voxel / patches.size[0];
  return (row / patches.size[1] * MOST_SIDE + voxel % patches.size[0]) * MOST_SIDE + MOST_SIDE - patches.size[1] +
         row % patches.size[1];
}

INLINE void load_pattern(local Pattern* pattern, Patches patches, Plane fixed, Plane trust, Layout layout,
                         const int corner[3]) {
  const int voxels = patches.size[0] * patches.size[1] * patches.size[2];
  for (int place = 0; place < MOST_SIDE * MOST_SIDE * MOST_SIDE; ++place) pattern->values[place] = 0.0f;
  float sum = 0.0f;
  float trusted = 0.0f;
  for (int voxel = 0; voxel < voxels; ++voxel) {
    const int offset =
        offset_of(layout, corner[0] + voxel % patches.size[0], corner[1] + voxel / patches.size[0] % patches.size[1],
                  corner[2] + voxel / (patches.size[0] * patches.size[1]));
    const float value = load_one(fixed, offset);
    pattern->values[place_in_pattern(patches, voxel)] = value;
    sum += value;
    trusted += load_one(trust, offset);
  }
  float energy = 0.0f;
  for (int voxel = 0; voxel < voxels; ++voxel) {
    local float* value = &pattern->values[place_in_pattern(patches, voxel)];
    *value -= sum / voxels;
    energy += *value * *value;
  }
  pattern->energy = trusted > 0.9f * voxels ? energy : 0.0f;
}

// `unmoved` and `warped` are what warp() gives without the field and with it.
KERNEL match(Layout layout, Patches patches, float noise, int any_contrast, const global STATE* restrict fixed,
             const global STATE* restrict unmoved, const global STATE* restrict warped,
             global Match* restrict matches) {
  local Pattern pattern;
  local Best bests[GROUP_ITEMS];
  const int item = item_number();
  int corner[3];
  int first[3];
  int count[3];
  FOR_EACH_AXIS(axis) {
    corner[axis] = (int)get_group_id(axis) * patches.stride[axis];
    first[axis] = max(corner[axis] - patches.reach[axis], 0);
    count[axis] = min(corner[axis] + patches.reach[axis], layout.size[axis] - patches.size[axis]) - first[axis] + 1;
  }
  if (item == 0) load_pattern(&pattern, patches, PLANE(fixed, layout, 0), PLANE(warped, layout, 1), layout, corner);
  barrier(CLK_LOCAL_MEM_FENCE);

  const bool has_texture = pattern.energy > patches.size[0] * patches.size[1] * patches.size[2] * noise * noise;
  const int vectors = (count[0] + LANES - 1) / LANES;
  Best best = {0.0f, 0};
  for (int job = item; has_texture && job < vectors * count[2]; job += GROUP_ITEMS) {
    const int x = job % vectors * LANES;
    const int z = job / vectors;
    const int there[3] = {first[0] + x, first[1], first[2] + z};
    const ColumnBest column =
        scan_column(&pattern, noise, any_contrast, patches, PLANE(unmoved, layout, 0), layout, there, count[1]);
    const FloatLanes scores = {column.correlation};
    const IntLanes rows = {column.row};
    FOR_EACH_COMPONENT(lane, LANES) {
      const Best candidate = {scores.lane[lane], (z * count[1] + rows.lane[lane]) * count[0] + x + lane};
      if (x + lane < count[0]) best = better(best, candidate);
    }
  }
  bests[item] = best;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item > 0) return;

  for (int other = 1; other < GROUP_ITEMS; ++other) best = better(best, bests[other]);
  const FloatLanes present = {
      scan_column(&pattern, noise, any_contrast, patches, PLANE(warped, layout, 0), layout, corner, 1).correlation};
  const Match found = {
      best.correlation,
      has_texture ? present.lane[0] : 0.0f,
      {first[0] + best.candidate % count[0] - corner[0], first[1] + best.candidate / count[0] % count[1] - corner[1],
       first[2] + best.candidate / (count[0] * count[1]) - corner[2]}};
  matches[group_number()] = found;
}
