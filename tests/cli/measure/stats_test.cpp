// `voxflow stats`.
#include "cli/measure/measure_fixture.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class Stats : public MeasureTest {
 protected:
  Stats() {
    save_image("labels.nii", {grid, PixelType::int64}, [](const Voxel& at) {
      return at[0] < 2 ? huge_id : at[0] < 7 ? 3 : 0;
    });
  }
};

TEST_F(Stats, GivesVolumesWithoutAnImage) {
  EXPECT_EQ(printed({"stats", "--labels", "labels.nii", "-o", "t.csv"}), "");
  EXPECT_THAT(contents_of(folder / "t.csv"),
              testing::MatchesRegex("label,voxels,volume_mm3\n3,400,1(500|499.99)[.0-9]*\n9007199254740993,160,.*"));
}

TEST_F(Stats, DescribesEachFrameAndLeavesOutMissingValues) {
  save_image("dose.nii", {.grid = grid, .frames = 2}, [](const Voxel& at) { return at[0] == 0 ? NAN : 10.0 * at[0]; });
  const Outcome outcome =
      voxflow({"stats", "dose.nii", "--labels", "labels.nii", "--percentiles", "20,99.5", "--format", "json"});
  EXPECT_THAT(outcome.err, HasSubstr("dose.nii: has no value at some voxels"));
  const auto rows = nlohmann::json::parse(outcome.out)["labels"];
  ASSERT_EQ(rows.size(), 4);
  for (const auto& [column, value] : {std::pair{"frame", 1.0},
                                      {"mean", 40},
                                      {"sd", std::sqrt(200)},
                                      {"min", 20},
                                      {"max", 60},
                                      {"integral", 60'000},
                                      {"p20", 28},
                                      {"p99.5", 60}})
    EXPECT_NEAR(rows[2][column], value, 1e-6 * value) << column;
  EXPECT_EQ(rows[1]["voxels"], 160);
  EXPECT_EQ(rows[1]["measured_voxels"], 80);
  EXPECT_EQ(rows[1]["mean"], 10);
}

TEST_F(Stats, InterpolatesAnImageOnAnotherGrid) {
  const Grid coarse = centered_grid({12, 12, 12}, {3, 3, 3});
  save_image("dose.nii", {coarse}, [&](const Voxel& at) { return 50 + coarse.index_to_world()(to_point(at))[2]; });
  const auto row = figures({"stats", "dose.nii", "--labels", "labels.nii"})["labels"][0];
  EXPECT_NEAR(row["mean"], 50 + grid.index_to_world()({4, 4.5, 3.5})[2], 1e-4);
  EXPECT_EQ(row["measured_voxels"], 400);
}

TEST_F(Stats, Refusals) {
  save_image("far.nii", {{.size = {2, 2, 2}, .origin = {500, 0, 0}}}, [](const Voxel&) { return 1.0; });
  EXPECT_TRUE(refuses({"stats", "labels.nii"}, 2, {"--labels"}));
  EXPECT_TRUE(refuses({"stats", "labels.nii", "--labels", "fixed.nii"}, 3, {"fixed.nii", "not a label map"}));
  EXPECT_TRUE(refuses({"stats", "far.nii", "--labels", "labels.nii"}, 3, {"far.nii", "does not meet"}));
  EXPECT_TRUE(refuses({"stats", "labels.nii", "--labels", "labels.nii", "--percentiles", "101"}, 2, {"--percentiles"}));
  EXPECT_TRUE(refuses({"stats", "far.nii", "--labels", "labels.nii", "-o", "far.nii"}, 3, {"far.nii"}));
}

}  // namespace
}  // namespace voxflow
