#include "device/tiler.h"

#include <gmock/gmock.h>

#include "core/error.h"

namespace voxflow {
namespace {

constexpr Size3 tiled_size{70, 33, 50};

DeviceNeed eight_planes(const Box& box) { return need_of_planes(box.size, 8); }

void count_visits(const Box& box, std::vector<int>& visits) {
  for (int z = box.first[2]; z < box.first[2] + box.size[2]; ++z) {
    for (int y = box.first[1]; y < box.first[1] + box.size[1]; ++y) {
      for (int x = box.first[0]; x < box.first[0] + box.size[0]; ++x)
        ++visits[(z * tiled_size[1] + y) * tiled_size[0] + x];
    }
  }
}

TEST(Tiler, LeavesAGridThatFitsWhole) {
  const Device device;
  const std::vector<Block> blocks = Tiler{device, tiled_size, eight_planes}.blocks();
  ASSERT_EQ(blocks.size(), 1);
  EXPECT_EQ(blocks[0].core, whole(tiled_size));
}

TEST(Tiler, CoversTheGridOnceWithBlocksThatCanBeAllocatedWithTheirHalos) {
  Device device({.max_memory = 1 << 20});
  std::vector<int> visits(voxel_count(tiled_size));
  for (const Block& block : Tiler{device, tiled_size, eight_planes, halo_of({3, 2, 1}, tiled_size)}.blocks()) {
    EXPECT_EQ(block.padded, grown(block.core, {3, 2, 1}, tiled_size));
    EXPECT_EQ(device.allocate(block.padded.size, 8).bytes(), block.need.bytes);
    count_visits(block.core, visits);
  }
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(Tiler, SplitsOnlyTheBlocksWhoseDataNeedMore) {
  const Device device({.max_memory = 64 << 20});
  std::vector<int> visits(voxel_count(tiled_size));
  std::vector<Box> cores;
  Tiler{device, tiled_size, eight_planes}.run([&](const Block& block) {
    if (block.core.first == Size3{} && !block.fits({SIZE_MAX, 0})) return false;
    cores.push_back(block.core);
    count_visits(block.core, visits);
    return true;
  });
  EXPECT_THAT(visits, testing::Each(1));
  EXPECT_LE(std::ranges::max(cores.front().size), 4);
  EXPECT_EQ(cores.back().size, (Size3{35, 33, 50}));
}

TEST(Tiler, RefusesADeviceThatCannotHoldTheSmallestBlock) {
  const Device device({.max_memory = 4096});
  EXPECT_THROW((Tiler{device, {2000, 2000, 2000}, eight_planes}.blocks()), DeviceError);
}

}  // namespace
}  // namespace voxflow
