// Masks, channels, starts and the further outputs, as flags and files.
#include "cli/support/command_fixture.h"
#include "io/transform/transform_file.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

class Feature : public CommandTest {
 protected:
  void save_constant(const std::string& name, float value, const Vec3& origin = {-20, -20, -20}) const {
    save(name, Volume{{{5, 5, 5}, {10, 10, 10}, origin}, std::vector<float>(125, value)});
  }

  void save_transform(const std::string& name, const Affine& map) const {
    Outputs outputs({folder / name}, {});
    write_transform(outputs, folder / name, map);
    outputs.commit();
  }

  static constexpr Affine truth{.offset = true_shift};
  const Grid grid = centered_grid({20, 18, 16});
};

TEST_F(Feature, AffineOutHoldsTheReportedAlignmentAndAffineOnlyNothingElse) {
  for (const std::string name : {"pose.mat", "pose.tfm"}) {
    const nlohmann::json rows = report_of({"--align", "affine", "--affine-only", "--affine-out", name}).at("alignment");
    const Affine saved = read_transform(folder / name);
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column) EXPECT_NEAR(saved.linear[row][column], rows[row][column], 1e-12);
      EXPECT_NEAR(saved.offset[row], rows[row][3], 1e-12);
    }
    EXPECT_LT(field_error(load_field(), saved).greatest, 1e-5);
    EXPECT_LT(field_error(load_field(), truth).mean, 0.25);
  }
}

TEST_F(Feature, InitTakesATransformOrAFieldInPlaceOfThePresetsAlignment) {
  const Affine pose{Mat3::rotation({0.02, 0, -0.03}), {1.5, 0, 0}};
  save_transform("pose.txt", pose);
  EXPECT_EQ(report_of({"--preset", "followup", "--init", "pose.txt", "--affine-only"}).at("options").at("align"),
            "none");
  EXPECT_LT(field_error(load_field(), pose).greatest, 1e-5);

  rename(folder / "field.nii", folder / "earlier.nii");
  ASSERT_TRUE(succeeded(voxflow(registration({"--init", "earlier.nii", "--warps", "0"}))));
  EXPECT_LT(field_error(load_field(), pose).greatest, 1e-4);
  ASSERT_TRUE(succeeded(voxflow(registration({"--init", "earlier.nii"}))));
  EXPECT_LT(field_error(load_field(), truth).mean, 0.1);
}

TEST_F(Feature, AlignRefinesAMatrixFromInitButNoField) {
  save_transform("pose.txt", {Mat3::rotation({0.02, 0, -0.03}), {1.5, 0, 0}});
  ASSERT_TRUE(succeeded(voxflow(by_default({"--init", "pose.txt", "--align", "rigid", "--affine-only"}))));
  EXPECT_LT(field_error(load_field(), truth).mean, 0.25);
  rename(folder / "field.nii", folder / "earlier.nii");
  EXPECT_TRUE(refuses(by_default({"--init", "earlier.nii", "--align", "rigid"}), 3, {"earlier.nii: ", "--align"}));
}

TEST_F(Feature, InverseLiesOnTheMovingGrid) {
  const Grid moving = centered_grid({16, 17, 18}, {1.25, 1, 0.75});
  save("moving.nii", Texture().sample(moving));
  ASSERT_TRUE(succeeded(voxflow(registration({"--inverse", "back.mha"}))));
  const Field back = load_field("back.mha");
  EXPECT_EQ(back.grid, moving);
  EXPECT_LT(field_error(back, inverse(truth), 2).mean, 0.15);
}

TEST_F(Feature, AxesHoldTheOthersStill) {
  ASSERT_TRUE(succeeded(voxflow(by_default({"--axes", "zx"}))));
  const Field field = load_field();
  EXPECT_THAT(components_of(field)[1], testing::Each(0));
  for (const int axis : {0, 2}) EXPECT_THAT(components_of(field)[axis], testing::Contains(testing::Gt(0.5)));
}

TEST_F(Feature, EachMaskAppliesToItsOwnVolume) {
  save_constant("half.nii", 1, {5, -20, -20});
  save_transform("shift.txt", {.offset = {4, 0, 0}});
  // The mask holds the last ten of twenty columns. In the fixed volume, four of those then leave the moving one.
  for (const auto& [flag, overlap] : {std::pair{"--fixed-mask", 0.3}, {"--moving-mask", 0.5}}) {
    EXPECT_NEAR(report_of({flag, "half.nii", "--init", "shift.txt", "--affine-only"}).at("overlap"), overlap, 1e-3);
  }
}

TEST_F(Feature, WeightsGoToThePairsInTheirOrder) {
  const Affine other{.offset = true_shift - Vec3(1, 0, 0)};
  save("other.nii", Texture().sample(grid, other));
  for (const auto& [weights, expected] : {std::pair{"100,2", truth}, {"2,100", other}}) {
    ASSERT_TRUE(succeeded(voxflow(registration({"other.nii", "moving.nii", "--weights", weights}))));
    EXPECT_LT(field_error(load_field(), expected).mean, 0.15) << weights;
  }
  // The features, which are the first pair's, share its weight.
  ASSERT_TRUE(succeeded(voxflow(by_default({"other.nii", "moving.nii", "--weights", "2,100"}))));
  EXPECT_LT(field_error(load_field(), other).mean, 0.15);
}

TEST_F(Feature, FlagsThatMakeNoSenseAreRefused) {
  EXPECT_TRUE(refuses(registration({"--affine-only"}), 2, {"--affine-only", "--align"}));
  EXPECT_TRUE(refuses(registration({"--init", "pose.mat", "--align", "center"}), 2, {"--init", "--align"}));
  EXPECT_TRUE(refuses(registration({"--axes", "xw"}), 2, {"--axes", "'xw'"}));
  EXPECT_TRUE(refuses(registration({"fixed.nii"}), 2, {"pairs", "3"}));
  for (const std::string weights : {"1", "1,0", "1,2,3", "1,nan"}) {
    EXPECT_TRUE(refuses(registration({"fixed.nii", "moving.nii", "--weights", weights}), 2, {"--weights", "2 pairs"}));
  }
}

TEST_F(Feature, FilesThatCannotServeAreNamed) {
  save_constant("empty.nii", 0);
  save_constant("far.nii", 1, {500, 0, 0});
  save_transform("flat.tfm", {Mat3::diagonal({1, 0, 1})});
  EXPECT_TRUE(refuses(registration({"--fixed-mask", "empty.nii"}), 3, {"fixed.nii: ", "mask, empty.nii"}));
  EXPECT_TRUE(refuses(registration({"--moving-mask", "far.nii"}), 3, {"moving.nii: ", "mask, far.nii"}));
  EXPECT_TRUE(refuses(registration({"fixed.nii", "far.nii"}), 3, {"far.nii: ", "first channel"}));
  EXPECT_TRUE(refuses(registration({"--init", "flat.tfm"}), 3, {"flat.tfm: "}));
  EXPECT_TRUE(refuses(registration({"--init", "empty.nii"}), 3, {"empty.nii: "}));
  EXPECT_TRUE(refuses(registration({"--affine-out", "pose.nii"}), 3, {"pose.nii: ", ".mat"}));
  EXPECT_TRUE(refuses(registration({"--inverse", "back.png"}), 3, {"back.png: "}));
}

TEST_F(Feature, ConfigFilesOfVersion1AreRead) {
  save("first.cfg", R"(format_version = 1
preset = sliding
align = center
axes = xz
search = 0.1
residual = local
lambda = 1.5
huber_tv = 0.5
update = compose
allow_folds = false
warps = 4,2
precision = float
)");
  const nlohmann::json expected = nlohmann::json::parse(R"({"preset": "sliding", "align": "center", "axes": "xz",
    "search": 0.1, "residual": "local", "lambda": 1.5, "huber_tv": 0.5, "update": "compose", "allow_folds": false,
    "warps": [4, 2], "precision": "float"})");
  const nlohmann::json options = report_of({"--config", "first.cfg"}).at("options");
  for (const auto& [name, value] : expected.items()) EXPECT_EQ(options.at(name), value) << name;
}

}  // namespace
}  // namespace voxflow
