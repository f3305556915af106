// For one patch of the fixed image in each work-group, tries every whole-voxel shift within reach against the moving
// image, and compares the best correlation with the one that the present field gives.
#include "sites.cl"

#define MOST_PATCH_VOXELS 125

// Mirrors PatchGrid in src/ops/match.h.
typedef struct {
  int size[3];
  int stride[3];
  int reach[3];
} Patches;

// Mirrors Match there.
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

// Against the patches that start at `corner` and, in the further lanes, beyond it along x. `pattern` has zero mean.
INLINE real correlate(local const float* pattern, float pattern_energy, float noise, Patches patches, Plane image,
                      Layout layout, const int corner[3]) {
  real sum = 0.0f;
  real squares = 0.0f;
  real products = 0.0f;
  int voxel = 0;
  for (int z = 0; z < patches.size[2]; ++z) {
    for (int y = 0; y < patches.size[1]; ++y) {
      for (int x = 0; x < patches.size[0]; ++x) {
        const real value = load_unaligned(image, offset_of(layout, corner[0] + x, corner[1] + y, corner[2] + z));
        sum += value;
        squares += value * value;
        products += value * pattern[voxel++];
      }
    }
  }
  const float noise_energy = voxel * noise * noise;
  return products *
         inverse_root((pattern_energy + noise_energy) * (greater(squares - sum * sum / voxel, 0.0f) + noise_energy));
}

// Fills `pattern` with the patch less its mean, and returns the sum of its squares; 0 if much of it is untrusted.
INLINE float load_pattern(local float* pattern, Patches patches, Plane fixed, Plane trust, Layout layout,
                          const int corner[3]) {
  const int voxels = patches.size[0] * patches.size[1] * patches.size[2];
  float sum = 0.0f;
  float trusted = 0.0f;
  for (int voxel = 0; voxel < voxels; ++voxel) {
    const int offset =
        offset_of(layout, corner[0] + voxel % patches.size[0], corner[1] + voxel / patches.size[0] % patches.size[1],
                  corner[2] + voxel / (patches.size[0] * patches.size[1]));
    pattern[voxel] = load_one(fixed, offset);
    sum += pattern[voxel];
    trusted += load_one(trust, offset);
  }
  float energy = 0.0f;
  for (int voxel = 0; voxel < voxels; ++voxel) {
    pattern[voxel] -= sum / voxels;
    energy += pattern[voxel] * pattern[voxel];
  }
  return trusted > 0.9f * voxels ? energy : 0.0f;
}

// `unmoved` and `warped` are what warp() gives without the field and with it.
KERNEL match(Layout layout, Patches patches, float noise, int any_contrast, const global STATE* restrict fixed,
             const global STATE* restrict unmoved, const global STATE* restrict warped,
             global Match* restrict matches) {
  local float pattern[MOST_PATCH_VOXELS];
  local float energy;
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
  // NOLINTNEXTLINE(clang-diagnostic-sometimes-uninitialized): the other work-items read it after the barrier.
  if (item == 0)
    energy = load_pattern(pattern, patches, PLANE(fixed, layout, 0), PLANE(warped, layout, 1), layout, corner);
  barrier(CLK_LOCAL_MEM_FENCE);

  const bool has_texture = energy > patches.size[0] * patches.size[1] * patches.size[2] * noise * noise;
  const int vectors = (count[0] + LANES - 1) / LANES;
  Best best = {0.0f, 0};
  for (int job = item; has_texture && job < vectors * count[1] * count[2]; job += GROUP_ITEMS) {
    const int x = job % vectors * LANES;
    const int row = job / vectors;
    const int there[3] = {first[0] + x, first[1] + row % count[1], first[2] + row / count[1]};
    const real correlation = correlate(pattern, energy, noise, patches, PLANE(unmoved, layout, 0), layout, there);
    const RealLanes scores = {any_contrast ? fabs(correlation) : correlation};
    FOR_EACH_COMPONENT(lane, LANES) {
      const Best candidate = {scores.lane[lane], row * count[0] + x + lane};
      if (x + lane < count[0]) best = better(best, candidate);
    }
  }
  bests[item] = best;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item > 0) return;

  for (int other = 1; other < GROUP_ITEMS; ++other) best = better(best, bests[other]);
  const RealLanes present = {has_texture
                                 ? correlate(pattern, energy, noise, patches, PLANE(warped, layout, 0), layout, corner)
                                 : (real)(0.0f)};
  const Match found = {
      best.correlation,
      any_contrast ? fabs(present.lane[0]) : present.lane[0],
      {first[0] + best.candidate % count[0] - corner[0], first[1] + best.candidate / count[0] % count[1] - corner[1],
       first[2] + best.candidate / (count[0] * count[1]) - corner[2]}};
  matches[group_number()] = found;
}
