#include <gmock/gmock.h>

#include <random>

#include "field/measure/kd_tree.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

std::vector<Size3> scattered_voxels(std::size_t count, int side, std::mt19937& random) {
  std::uniform_int_distribution<int> index(0, side - 1);
  std::vector<Size3> voxels(count);
  for (Size3& voxel : voxels) voxel = {index(random), index(random), index(random)};
  return voxels;
}

TEST(KdTree, FindsWhatASearchOfAllVoxelsFinds) {
  std::mt19937 random(1);
  const Vec3 spacing{0.7, 1.1, 3.2};
  for (const std::size_t count : {1, 16, 17, 33, 700}) {
    const std::vector<Size3> voxels = scattered_voxels(count, 20, random);
    const std::vector<Size3> queries = scattered_voxels(200, 40, random);
    const std::vector<double> found = nearest_distances(queries, voxels, spacing);
    for (std::size_t at = 0; at < queries.size(); ++at) {
      double least = INFINITY;
      for (const Size3& voxel : voxels)
        least = std::min(least, norm(Mat3::diagonal(spacing) * (to_point(voxel) - to_point(queries[at]))));
      EXPECT_NEAR(found[at], least, 1e-6 * least);
    }
  }
}

}  // namespace
}  // namespace voxflow
