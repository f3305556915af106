// warp and linearise_features in one pass, so that the warped features never reach memory. A work-group marches along
// z with three slices in __local memory, and its outermost work-items only warp the halo.
#include "displaced.cl"
#include "feature_form.cl"

#if LANES != 1 || GROUP_X <= 2 || GROUP_Y <= 2 || GROUP_Z != 1
#error "the work-group must be one slice that is wider than its rim, with one voxel for each work-item"
#endif

// The gradient is that of the mean of both images' features, and so only their sum is passed around.
typedef union {
  float4 fours[FEATURES / 4];
  float each[FEATURES];
} Features;

typedef union {
  float4 all;
  float each[4];
} Four;

// Beyond the volume the border goes on, which makes a central difference one-sided there.
INLINE Site nearest_site(Layout layout, int x, int y, int z) {
  return site_at(layout, clamp(x, 0, layout.size[0] - 1), clamp(y, 0, layout.size[1] - 1),
                 clamp(z, 0, layout.size[2] - 1));
}

// As sample_linear(), with a third fewer instructions for each plane. A row must have two voxels.
INLINE Features sample_features(const global STATE* moving, Layout layout, Cell cell) {
  const int x = min(cell.voxel[0], layout.size[0] - 2);
  const float beyond = cell.fraction[0] + (cell.voxel[0] - x);
  const global STATE* rows[4];
  float weights[4][2];
  FOR_EACH_COMPONENT(row, 4) {
    rows[row] = moving + offset_of(layout, x, min(cell.voxel[1] + row % 2, layout.size[1] - 1),
                                   min(cell.voxel[2] + row / 2, layout.size[2] - 1));
    const float weight =
        (row % 2 ? cell.fraction[1] : 1.0f - cell.fraction[1]) * (row / 2 ? cell.fraction[2] : 1.0f - cell.fraction[2]);
    weights[row][1] = weight * beyond;
    weights[row][0] = weight - weights[row][1];
  }
  Features sampled = {{0.0f}};
  FOR_EACH_COMPONENT(c, FEATURES) {
    FOR_EACH_COMPONENT(row, 4) {
      FOR_EACH_COMPONENT(tap, 2) sampled.each[c] += weights[row][tap] * load_one(PLANE(rows[row], layout, 0), tap);
      rows[row] += layout.plane;
    }
  }
  return sampled;
}

// Each work-group serves `slices` slices.
KERNEL features_march(Layout layout, int slices, FeatureTerm term, Warping warping, const global float* restrict field,
                      const global STATE* restrict fixed, const global STATE* restrict fixed_mask,
                      const global STATE* restrict moving, const global STATE* restrict moving_mask, FORM_PARAMETERS) {
  local float4 slots[3][FEATURES / 4][GROUP_ITEMS];
  const int item = item_number();
  const int own_x = get_local_id(0);
  const int own_y = get_local_id(1);
  const int x = (int)get_group_id(0) * (GROUP_X - 2) - 1 + own_x;
  const int y = (int)get_group_id(1) * (GROUP_Y - 2) - 1 + own_y;
  const bool stores =
      own_x > 0 && own_x < GROUP_X - 1 && own_y > 0 && own_y < GROUP_Y - 1 && x < layout.size[0] && y < layout.size[1];
  const int first = (int)get_group_id(2) * slices;
  const int end = min(first + slices, layout.size[2]);

  // Of the slice z.
  Features difference = {{0.0f}};
  float trust = 0.0f;
  float u[3];
  FOR_EACH_AXIS(c) u[c] = LOAD(field, layout, c, nearest_site(layout, x, y, first - 1));
  for (int z = first - 2, slot = 0; z < end; ++z, slot = (slot + 1) % 3) {
    const Site front = nearest_site(layout, x, y, z + 1);
    float position[3];
    position_in_moving(warping, front, u, position);
    // All that the turn needs later is asked for now, to arrive during the gathers.
    FOR_EACH_AXIS(c) u[c] = LOAD(field, layout, c, nearest_site(layout, x, y, z + 2));
    const FormInput input = load_form_input(layout, nearest_site(layout, x, y, z), base, residual);
    const Cell cell = cell_at(warping.moving, position);
    const Features w = sample_features(moving, warping.moving, cell);
    Features sum_ahead;
    Features difference_ahead;
    FOR_EACH_COMPONENT(c, FEATURES) {
      const float f = LOAD(fixed, layout, c, front);
      sum_ahead.each[c] = w.each[c] + f;
      difference_ahead.each[c] = w.each[c] - f;
    }
    FOR_EACH_COMPONENT(four, FEATURES / 4) slots[(slot + 1) % 3][four][item] = sum_ahead.fours[four];
    const float trust_ahead = trust_at(layout, front, warping.moving, position, cell, moving_mask, fixed_mask);

    if (stores && z >= first) {
      const Site site = site_at(layout, x, y, z);
      Squares squares = no_squares();
      FOR_EACH_COMPONENT(four, FEATURES / 4) {
        const local float4* own = slots[slot][four] + item;
        const Four across[3] = {{own[1] - own[-1]},
                                {own[GROUP_X] - own[-GROUP_X]},
                                {sum_ahead.fours[four] - slots[(slot + 2) % 3][four][item]}};
        FOR_EACH_COMPONENT(c, 4) {
          const float rises[3] = {across[0].each[c], across[1].each[c], across[2].each[c]};
          add_feature(&squares, rises, difference.each[4 * four + c]);
        }
      }
      float form[FORM_PLANES];
      form_of_features(layout, site, term, squares, trust, input.base, form);
      store_form(layout, site, form, input, residual_cost, earlier, sums, maps);
    }
    difference = difference_ahead;
    trust = trust_ahead;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
