#include "cli/measure/measure_fixture.h"

namespace voxflow {
namespace {

class Evaluate : public MeasureTest {
 protected:
  /// Two voxels of 1.5 mm along the second axis.
  Evaluate() { save_field("field.nii", Affine{.offset = step}); }

  /// A block of 4 x 4 x 4 voxels from `first_row` on, and one voxel of `extra`.
  void save_block(const std::string& name, int first_row, std::int64_t extra) const {
    save_image(name, {grid, PixelType::int64}, [&](const Voxel& at) {
      const bool inside = at[0] / 4 == 1 && at[1] >= first_row && at[1] < first_row + 4 && at[2] >= 2 && at[2] < 6;
      return inside ? huge_id : at == Voxel{0, 0, 0} ? extra : 0;
    });
  }

  const Vec3 step = 3 * grid.direction.column(1);
  const Words with_labels{"evaluate", "field.nii", "--fixed-labels", "a.nii", "--moving-labels", "b.nii"};
  const Words with_points{"evaluate", "field.nii", "--fixed-points", "a.txt", "--moving-points", "b.txt"};
};

TEST_F(Evaluate, LandmarksInMillimetresAndInVoxels) {
  save_field("field.nii", Affine{.offset = {3, 0, 0}});
  save("a.txt", "0 0 0\n1 1 1\n");
  save("b.txt", "3 4 0\n4 1 1\n");
  const auto found = figures(with_points + Words{"--coordinates", "lps"});
  EXPECT_EQ(found["format_version"], 1);
  EXPECT_NEAR(found["before"]["landmark_error_mm"], 4, 1e-9);
  EXPECT_NEAR(found["after"]["landmark_error_mm"], 2, 1e-9);
  EXPECT_NEAR(found["after"]["landmark_error_sd_mm"], 2, 1e-9);
  EXPECT_NEAR(found["after"]["landmark_error_max_mm"], 4, 1e-9);
  EXPECT_NEAR(figures(with_points + Words{"--coordinates", "ras"})["after"]["landmark_error_max_mm"], std::sqrt(52),
              1e-9);

  save_field("field.nii", Affine{.offset = step});
  save("image.nii", Texture().sample(grid));
  save("a.txt", "2 3 1\n5 4 3\n");
  save("b.txt", "2 5 1\n5 6 3\n");
  const auto indexed =
      figures(with_points + Words{"--coordinates", "voxel", "--fixed", "image.nii", "--moving", "image.nii"});
  EXPECT_NEAR(indexed["after"]["landmark_error_max_mm"], 0, 1e-5);
  EXPECT_EQ(indexed["after"]["region"], "landmarks");
  EXPECT_EQ(indexed["after"]["region_voxels"], 4 * 2 * 3);
}

TEST_F(Evaluate, TheFixedImageRoundsLandmarksBetweenVoxels) {
  // As a float, this spacing is a little more, and puts the first point just before index 1.5.
  const Grid exact{{6, 2, 2}, {1.1, 1, 1}};
  publish("field.nii", write_image, field_of(exact, Affine{}), NiftiIntent{});
  save("image.mha", Texture().sample(exact));
  for (const char* name : {"a.txt", "b.txt"}) save(name, "1.65000001 0 0\n4.4 0 0\n");
  EXPECT_EQ(figures(with_points + Words{"--coordinates", "lps", "--fixed", "image.mha"})["after"]["region_voxels"], 3);
}

TEST_F(Evaluate, AChainEqualsItsSum) {
  save_block("a.nii", 2, 0);
  save_block("b.nii", 5, 0);
  publish("rest.mat", write_transform, Affine{.offset = 0.5 * step});
  const auto after = figures(with_labels + Words{"rest.mat"})["after"];
  EXPECT_EQ(after["dice"], 1);
  EXPECT_NEAR(after["jacobian_max"], 1, 1e-5);
}

TEST_F(Evaluate, DiceAndHausdorffDistanceOfShiftedBlocks) {
  save_block("a.nii", 2, 7);
  save_block("b.nii", 4, 8);
  const auto found = figures(with_labels);
  EXPECT_EQ(found["before"]["dice"], 0.5);
  EXPECT_NEAR(found["before"]["hd95_mm"], 3, 1e-5);
  EXPECT_EQ(found["after"]["labels"], nlohmann::json::array({{{"label", huge_id}, {"dice", 1}, {"hd95_mm", 0}}}));
  EXPECT_THAT(found["warnings"].at(0).get<std::string>(), testing::EndsWith("left out: 7, 8"));
  EXPECT_EQ(found["after"]["region_voxels"], 65);
  EXPECT_THAT(printed(with_labels), testing::ContainsRegex("\ndice +0.5000 +1.0000\n"));
  EXPECT_EQ(printed(with_labels + Words{"-o", "scores.csv"}), "");
  EXPECT_THAT(contents_of(folder / "scores.csv"), testing::HasSubstr("\ndice,9007199254740993,0.5,1\n"));
}

TEST_F(Evaluate, ALabelThatLeavesTheViewScoresZero) {
  save_block("a.nii", 2, 7);
  save_block("b.nii", 4, 7);
  const auto after = figures(with_labels)["after"];
  EXPECT_EQ(after["dice"], 0.5);
  EXPECT_EQ(after["labels"][0], nlohmann::json({{"label", 7}, {"dice", 0}, {"hd95_mm", nullptr}}));
}

TEST_F(Evaluate, TheHausdorffDistanceIsTheGreaterOfTwoPercentiles) {
  // From the long line to the short one, 11 voxels lie 0, 2, ..., 20 mm off; rank 9.5 of them is 19 mm.
  const Grid slice{{13, 3, 1}, {2, 1, 1}};
  save_image("a.nii", {slice}, [](const Voxel& at) { return at[1] == 1 && at[0] == 1 ? 1.0 : 0; });
  save_image("b.nii", {slice}, [](const Voxel& at) { return at[1] == 1 && at[0] % 12 != 0 ? 1.0 : 0; });
  for (const auto& [fixed, moving] : {std::pair{"a.nii", "b.nii"}, {"b.nii", "a.nii"}})
    EXPECT_NEAR(figures({"evaluate", "--fixed-labels", fixed, "--moving-labels", moving})["after"]["hd95_mm"], 19,
                1e-5);
}

TEST_F(Evaluate, FoldsAndTheSpreadOfTheLogJacobian) {
  // Along the first axis the voxels move to 0, 1, 2, 1.5, 4, 5, ...: one edge is reversed, and both its ends fold.
  save_field("field.nii", [&](const Vec3& point) {
    return point - (std::lround(grid.world_to_index()(point)[0]) == 3 ? 1.5 : 0) * grid.direction.column(0);
  });
  save_image("mask.nii", {grid}, [](const Voxel& at) { return at[0] == 2 || at[0] == 4 ? 0.5 : 0; });
  const auto after = figures({"evaluate", "field.nii", "--mask", "mask.nii"})["after"];
  EXPECT_EQ(after["folded_voxels"], 160);
  EXPECT_EQ(after["folded_percent"], 50);
  EXPECT_NEAR(after["jacobian_min"], 0.25, 1e-5);
  EXPECT_NEAR(after["log_jacobian_sd"], std::log(1.75 / 0.25) / 2, 1e-5);
}

TEST_F(Evaluate, InverseConsistencyLeavesOutWhatLeavesTheGrid) {
  save_field("back.nii", Affine{.offset = Vec3(0, 0.25, 0) - step});
  const auto after = figures({"evaluate", "field.nii", "--inverse", "back.nii"})["after"];
  EXPECT_EQ(after["inverse_voxels"], 12 * 8 * 8);
  EXPECT_NEAR(after["inverse_error_mm"], 0.25, 1e-5);
}

TEST_F(Evaluate, TheExactInverseOfARotationHasNoError) {
  const Affine turn{Mat3::rotation({0.1, 0.2, 0.5})};
  save_field("turn.nii", turn);
  save_field("back.nii", inverse(turn));
  const auto after = figures({"evaluate", "turn.nii", "--inverse", "back.nii"})["after"];
  EXPECT_GT(after["inverse_voxels"], grid.voxels() / 3);
  EXPECT_LT(after["inverse_error_max_mm"], 2e-3);
}

TEST_F(Evaluate, SimilarityIsWhatRegisterReported) {
  save("fixed.nii", Texture().sample(grid, Affine{.offset = true_shift}));
  for (const std::string preset : {"motion", "multimodal"}) {
    const auto report = report_of({"--preset", preset, "--align", "none"});
    const auto found =
        figures({"evaluate", "field.nii", "--fixed", "fixed.nii", "--moving", "moving.nii", "--preset", preset});
    for (const char* when : {"before", "after"})
      EXPECT_NEAR(found[when]["similarity"], report["similarity"][when], 1e-4);
    EXPECT_GT(found["after"]["similarity"], found["before"]["similarity"]);
    EXPECT_NEAR(found["after"]["overlap"], report["overlap"], 2e-3);
  }
}

TEST_F(Evaluate, LittleMemoryGivesTheSameFigures) {
  // One plane of floats on this grid is more than the limit.
  const Grid wide = centered_grid({64, 56, 48}, {1, 1.5, 2});
  publish("field.nii", write_image, field_of(wide, ripple({2, 3, 4}, 30)), NiftiIntent{});
  publish("back.nii", write_image, field_of(wide, ripple({-2, -3, -4}, 30)), NiftiIntent{});
  for (const auto& [name, width] : {std::pair{"a.nii", 30}, {"b.nii", 27}}) {
    save_image(name, {wide, PixelType::uint8},
               [side = width](const Voxel& at) { return std::int64_t{at[0] / side + 3 * (at[2] / side)}; });
  }
  const Words job = with_labels + Words{"--inverse", "back.nii"};
  const auto whole = figures(job)["after"];
  const auto in_blocks = figures(job + Words{"--max-memory", "600K"})["after"];
  EXPECT_GT(whole["hd95_mm"], 1);
  for (const char* exact : {"folded_voxels", "jacobian_min", "jacobian_max", "log_jacobian_sd", "inverse_voxels"})
    EXPECT_EQ(in_blocks.at(exact), whole.at(exact)) << exact;
  for (const char* close : {"dice", "hd95_mm", "inverse_error_mm", "inverse_error_max_mm"})
    EXPECT_NEAR(in_blocks.at(close), whole.at(close), 1e-4) << close;
}

TEST_F(Evaluate, LittleMemoryGivesTheSameSimilarity) {
  // The two volumes and the field take 10 MB as floats.
  const Grid wide = centered_grid({96, 80, 64}, {1, 1.5, 2});
  publish("field.nii", write_image, field_of(wide, ripple({1, 2, 2}, 30)), NiftiIntent{});
  save("fixed.nii", Texture().sample(wide, Affine{.offset = true_shift}));
  save("moving.nii", Texture().sample(wide));
  const Words job{"evaluate", "field.nii", "--fixed", "fixed.nii", "--moving", "moving.nii"};
  const auto whole = figures(job);
  const auto in_blocks = figures(job + Words{"--max-memory", "6M"});
  EXPECT_GT(std::abs(double{whole["after"]["similarity"]} - double{whole["before"]["similarity"]}), 0.01);
  // Windows end at the faces of a block; docs/large-volumes.md gives this bound.
  for (const char* when : {"before", "after"})
    EXPECT_NEAR(in_blocks[when]["similarity"], whole[when]["similarity"], 0.005) << when;
  EXPECT_NEAR(in_blocks["after"]["overlap"], whole["after"]["overlap"], 1e-4);
}

TEST_F(Evaluate, Refusals) {
  save("a.txt", "0 0 0\n1 1 1\n");
  save("b.txt", "3 4 0\n");
  save_image("a.nii", {grid}, [](const Voxel&) { return 1.0; });
  save_image("b.nii", {grid}, [](const Voxel&) { return 2.0; });
  EXPECT_TRUE(refuses({"evaluate"}, 2, {"no field"}));
  EXPECT_TRUE(refuses({"evaluate", "field.nii", "--fixed-labels", "a.nii"}, 2, {"--moving-labels"}));
  EXPECT_TRUE(refuses(with_points + Words{"--coordinates", "lps"}, 3, {"b.txt", "1 point(s)", "a.txt has 2"}));
  EXPECT_TRUE(refuses(with_points + Words{"-o", "a.txt"}, 3, {"a.txt"}));
  EXPECT_TRUE(refuses({"evaluate", "field.nii", "--fixed", "a.nii"}, 2, {"--moving"}));
  EXPECT_TRUE(refuses(with_labels, 3, {"no label in common"}));
}

}  // namespace
}  // namespace voxflow
