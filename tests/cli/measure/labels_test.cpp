// Structures that one label map lacks, and votes that tie.

#include "cli/measure/measure_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

class LabelMaps : public MeasureTest {
 protected:
  /// Two slabs of the same size.
  void save_slabs(const std::string& name, double left, double right) const {
    save_image(name, {grid, PixelType::uint8}, [&](const Voxel& at) {
      return at[0] < 4 ? left : at[0] < 8 ? 0 : right;
    });
  }

  nlohmann::json scores(const std::string& fixed, const std::string& moving) const {
    return figures({"evaluate", "--fixed-labels", fixed, "--moving-labels", moving})["after"];
  }

  void save_ball(const std::string& name, const Vec3& shift, double radius, double inside = 1,
                 double outside = 0) const {
    save_image(name, {cube, PixelType::uint8}, [&](const Voxel& at) {
      return norm(Vec3(at[0] - 12, at[1] - 12, at[2] - 12) - shift) < radius ? inside : outside;
    });
  }

  std::vector<float> voted(const Words& atlases) const {
    printed(Words{"average", "--vote", "-o", "vote.nii"} + atlases);
    return voxels_in("vote.nii");
  }

  std::vector<float> voxels_in(const std::string& name) const { return voxels_of(load(name)); }
  double volume_in(const std::string& name) const { return std::ranges::count(voxels_in(name), 1); }

  const Grid cube{{25, 25, 25}};
};

TEST_F(LabelMaps, AMissedOrInventedStructureScoresZero) {
  save_slabs("both.nii", 1, 2);
  save_slabs("one.nii", 1, 0);
  save_slabs("none.nii", 0, 0);
  const auto labels = R"([{"label": 1, "dice": 1, "hd95_mm": 0}, {"label": 2, "dice": 0, "hd95_mm": null}])"_json;
  for (const auto& found : {scores("both.nii", "one.nii"), scores("one.nii", "both.nii")}) {
    EXPECT_EQ(found["dice"], 0.5);
    EXPECT_EQ(found["hd95_mm"], nullptr);
    EXPECT_EQ(found["labels"], labels);
  }
  EXPECT_EQ(scores("both.nii", "none.nii")["dice"], 0);
}

TEST_F(LabelMaps, AVoteOfTwoHasTheirMeanVolumeAndLiesBetweenThem) {
  save_ball("a.nii", {-2, 0, 0}, 7);
  save_ball("b.nii", {2, 0, 0}, 7);
  save_ball("middle.nii", {}, 7);
  const std::vector<float> vote = voted({"a.nii", "b.nii"});
  EXPECT_NEAR(volume_in("vote.nii"), volume_in("a.nii"), 1);
  EXPECT_GT(scores("middle.nii", "vote.nii")["dice"], 0.9);
  EXPECT_EQ(voted({"b.nii", "a.nii"}), vote);
}

TEST_F(LabelMaps, AVoteOfFourTakesTheMajorityAndHalfOfTheTies) {
  save_ball("a.nii", {-2, 0, 0}, 7);
  save_ball("b.nii", {2, 0, 0}, 7);
  save_ball("c.nii", {0, -2, 0}, 7);
  save_ball("d.nii", {0, 2, 0}, 7);
  const Words atlases{"a.nii", "b.nii", "c.nii", "d.nii"};
  printed(Words{"average", "--sum", "-o", "sum.nii"} + atlases);
  const std::vector<float> votes = voxels_in("sum.nii");
  const std::vector<float> vote = voted(atlases);
  std::array<int, 5> won{};
  for (std::size_t voxel = 0; voxel < vote.size(); ++voxel) won.at(votes[voxel]) += vote[voxel];
  const auto with = [&](int count) { return std::ranges::count(votes, count); };
  EXPECT_THAT(won, testing::ElementsAre(0, 0, (with(2) + 1) / 2, with(3), with(4)));
}

TEST_F(LabelMaps, TiesDoNotDependOnTheIds) {
  const auto vote_with = [&](double inside, double outside) {
    save_ball("a.nii", {-1, 0.5, 0}, 5, inside, outside);
    save_ball("b.nii", {1, 0, 0}, 7, inside, outside);
    std::vector<float> vote = voted({"a.nii", "b.nii"});
    for (float& id : vote) id = id == inside ? 1 : 0;
    return vote;
  };
  EXPECT_EQ(vote_with(3, 8), vote_with(8, 3));
}

TEST_F(LabelMaps, ThreeThatTieGetAThirdEach) {
  save_slabs("a.nii", 1, 0);
  save_slabs("b.nii", 2, 0);
  save_slabs("c.nii", 0, 0);
  const std::vector<float> vote = voted({"a.nii", "b.nii", "c.nii"});
  for (const int id : {1, 2}) EXPECT_NEAR(std::ranges::count(vote, id), 4 * 10 * 8 / 3.0, 1);
}

}  // namespace
}  // namespace voxflow
