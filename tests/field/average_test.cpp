#include <gmock/gmock.h>

#include <random>

#include "field/measure/average.h"
#include "field/measure/vote.h"

namespace voxflow {
namespace {

TEST(Average, LeavesOutWhatIsMissing) {
  const std::vector<float> first{1, NAN, 3, INFINITY};
  const std::vector<float> second{5, 2, -7, NAN};
  const auto total_of = [&](Total kind) {
    std::vector<float> totals(4);
    Average average({pixels_of(totals)}, {2, 1, 2}, kind);
    average.add({pixels_of(first)}, {}, 0.5);
    average.add({pixels_of(second)}, -7, 1.5);
    average.finish(99);
    return totals;
  };
  EXPECT_THAT(total_of(Total::Mean), testing::ElementsAre(4, 2, 3, 99));
  EXPECT_THAT(total_of(Total::Sum), testing::ElementsAre(8, 3, 1.5, 0));
}

TEST(LabelVote, ElectsTheHeaviestLabelOrOneOfThoseThatTie) {
  std::mt19937 random(2);
  std::uniform_int_distribution<int> place(0, 3);
  const Grid grid{{9, 8, 7}};
  std::vector<std::array<double, 4>> votes(grid.voxels());
  LabelVote vote;
  for (const double weight : {0, 2, 1, 1, 2}) {
    LabelMap labels{grid, {0, 10, 20, 30}, std::vector<std::int32_t>(grid.voxels())};
    for (std::size_t voxel = 0; voxel < votes.size(); ++voxel)
      votes[voxel].at(labels.indices[voxel] = place(random)) += weight;
    vote.add(labels, weight);
  }
  const Image elected = vote.result();
  for (std::size_t voxel = 0; voxel < votes.size(); ++voxel)
    EXPECT_EQ(votes[voxel].at(elected.volume().get<std::int64_t>(voxel) / 10), std::ranges::max(votes[voxel]));
}

}  // namespace
}  // namespace voxflow
