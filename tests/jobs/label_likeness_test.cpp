#include "jobs/label_likeness.h"

#include <gtest/gtest.h>

#include "support/voxels.h"

namespace voxflow {
namespace {

template <typename Formula>
Volume volume_by_index(const Size3& size, Formula formula) {
  std::vector<float> values;
  for_each_voxel(size, [&](const Voxel& at) { values.push_back(static_cast<float>(formula(at[0], at[1], at[2]))); });
  return {Grid{size}, values};
}

TEST(LabelLikeness, ThinAndSmallStructuresAreLabels) {
  EXPECT_TRUE(is_label_map(volume_by_index({12, 12, 12}, [](int x, int, int) { return x % 2 * x; })));
  EXPECT_TRUE(is_label_map(volume_by_index({12, 12, 1}, [](int x, int y, int) {
    return y < 3 ? NAN : x < 6 ? 2 : 7;
  })));
  const Volume large(Grid{{100, 100, 90}});
  large.volume().set(10'101, 5.0F);
  large.volume().set(10'102, 5.0F);
  EXPECT_TRUE(is_label_map(large));
  large.volume().set(10'103, 0.5F);
  EXPECT_FALSE(is_label_map(large));
}

TEST(LabelLikeness, ScansRampsAndPhantomsInHounsfieldUnitsAreNot) {
  const auto speckle = [](int x, int y, int z) { return (x * 7 + y * y * 13 + z * 29) % 101; };
  EXPECT_FALSE(is_label_map(volume_by_index({12, 12, 12}, speckle)));
  EXPECT_FALSE(
      is_label_map(volume_by_index({12, 12, 12}, [&](int x, int y, int z) { return speckle(x / 3, y / 3, z / 3); })));
  EXPECT_FALSE(is_label_map(volume_by_index({12, 12, 12}, [](int, int, int z) { return z; })));
  const Volume phantom = volume_by_index({12, 12, 12}, [](int x, int, int) { return x < 6 ? -1000 : 40; });
  EXPECT_FALSE(is_label_map(phantom));
  EXPECT_TRUE(has_flat_regions(phantom));
}

}  // namespace
}  // namespace voxflow
