// Copies one voxel of the source for each position, bit for bit, so that any label survives. Both volumes are dense.
#include "positions.cl"

typedef struct {
  uint low;
  uint high;
} Bits;

INLINE ulong load_bits(const global uchar* pixels, int bytes, int index) {
  if (bytes == 1) return pixels[index];
  if (bytes == 2) return ((const global ushort*)pixels)[index];
  return bytes == 4 ? ((const global uint*)pixels)[index] : ((const global ulong*)pixels)[index];
}

INLINE void store_bits(global uchar* pixels, int bytes, int index, ulong bits) {
  if (bytes == 1) pixels[index] = (uchar)bits;
  if (bytes == 2) ((global ushort*)pixels)[index] = (ushort)bits;
  if (bytes == 4) ((global uint*)pixels)[index] = (uint)bits;
  if (bytes == 8) ((global ulong*)pixels)[index] = bits;
}

INLINE int index_near(Layout layout, int x, int y, int z) {
  return (clamp(z, 0, layout.size[2] - 1) * layout.size[1] + clamp(y, 0, layout.size[1] - 1)) * layout.size[0] +
         clamp(x, 0, layout.size[0] - 1);
}

// The value whose neighbours have the most trilinear weight together; among equals, the last of them.
INLINE ulong heaviest_label(const global uchar* source, Layout layout, int bytes, float3 position) {
  const float3 cell = floor(position);
  const float3 t = position - cell;
  ulong labels[8];
  float weights[8];
  FOR_EACH_COMPONENT(corner, 8) {
    const int x = corner & 1;
    const int y = corner >> 1 & 1;
    const int z = corner >> 2;
    labels[corner] = load_bits(source, bytes, index_near(layout, (int)cell.x + x, (int)cell.y + y, (int)cell.z + z));
    weights[corner] = (x ? t.x : 1.0f - t.x) * (y ? t.y : 1.0f - t.y) * (z ? t.z : 1.0f - t.z);
  }
  ulong best = 0;
  float best_weight = 0.0f;
  FOR_EACH_COMPONENT(corner, 8) {
    float weight = 0.0f;
    FOR_EACH_COMPONENT(other, 8) weight += labels[other] == labels[corner] ? weights[other] : 0.0f;
    if (weight >= best_weight) {
      best = labels[corner];
      best_weight = weight;
    }
  }
  return best;
}

KERNEL pick(Layout layout, const global float* restrict positions, int votes, int bytes, Bits outside,
            Layout source_layout, const global uchar* restrict source, global uchar* restrict target) {
  FOR_EACH_SITE(site, layout) {
    for (int lane = 0; lane < LANES && site.at[0] + lane < layout.size[0]; ++lane) {
      const float3 position = load_position(positions, layout, site.offset + lane);
      const float3 nearest = floor(position + 0.5f);
      ulong bits = (ulong)outside.high << 32 | outside.low;
      if (nearest.x >= 0.0f && nearest.x < source_layout.size[0] && nearest.y >= 0.0f &&
          nearest.y < source_layout.size[1] && nearest.z >= 0.0f && nearest.z < source_layout.size[2]) {
        bits =
            votes ? heaviest_label(source, source_layout, bytes, position)
                  : load_bits(source, bytes, index_near(source_layout, (int)nearest.x, (int)nearest.y, (int)nearest.z));
      }
      store_bits(target, bytes, index_near(layout, site.at[0] + lane, site.at[1], site.at[2]), bits);
    }
  }
}
