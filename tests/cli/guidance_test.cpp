// The flags and the columns that guide a registration.
#include "cli/support/command_fixture.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class Guided : public CommandTest {
 protected:
  Guided() {
    // The first pair asks for more than the images show.
    save("fixed.txt", "0.5 0.5 0.5\n-5 4 -3\n");
    save("moving.txt", "2 0.5 0.5\n-4.2 3.5 -2.4\n");
    save_cube("cube.nii", 1);
  }

  void save_cube(const std::string& name, float value, const Vec3& shift = {}) const {
    Volume cube(centered_grid({5, 5, 5}));
    cube.grid.origin = cube.grid.origin + shift;
    std::ranges::fill(cube.writable(), value);
    save(name, cube);
  }

  static Words by_points(const std::string& moving = "moving.txt") {
    return {"--fixed-points", "fixed.txt", "--moving-points", moving, "--coordinates", "lps"};
  }
};

TEST_F(Guided, LandmarksAreMetAndNamedInTheReport) {
  const nlohmann::json report = report_of(by_points());
  EXPECT_EQ(report["files"]["moving_points"], "moving.txt");
  EXPECT_EQ(report["warnings"].size(), 0);
  EXPECT_LT(norm(load_field().at((8 * 18 + 9) * 20 + 10) - Vec3(1.5, 0, 0)), 0.02);
}

TEST_F(Guided, LabelsLowerTheGuardUnlessItIsGiven) {
  const Words labels{"--fixed-labels", "cube.nii", "--moving-labels", "cube.nii"};
  EXPECT_EQ(report_of(labels)["options"]["guard_jacobian"], 0.2);
  EXPECT_EQ(report_of(labels + Words{"--guard-jacobian", "0.45"})["options"]["guard_jacobian"], 0.45);
}

TEST_F(Guided, TheReportOutlinesGuidingLabels) {
  const auto is_outlined = [&](const Words& guides) {
    EXPECT_TRUE(succeeded(voxflow(registration(guides + Words{"--report", "page.html"}))));
    return contents_of(folder / "page.html").find("before_contours") != std::string::npos;
  };
  EXPECT_TRUE(is_outlined({"--fixed-labels", "cube.nii", "--moving-labels", "cube.nii"}));
  EXPECT_FALSE(is_outlined(by_points()));
}

TEST_F(Guided, LandmarksThatCannotCountAreWarnedOf) {
  save("fixed.txt", "0.5 0.5 0.5\n0.6 0.5 0.5\n12 0 0\n");
  save("moving.txt", "3 0.5 0.5\n-2 0.5 0.5\n9 0 0\n");
  const std::string warnings = report_of(by_points())["warnings"].dump();
  EXPECT_THAT(warnings, HasSubstr("1 of 3 landmarks, first number 3, lie outside the fixed volume"));
  EXPECT_THAT(warnings, HasSubstr("2 landmark(s) end over a voxel from their partners"));
}

TEST_F(Guided, AMistypedPartnerIsLeftOut) {
  ASSERT_TRUE(succeeded(voxflow(registration(by_points()))));
  const std::string field = contents_of(folder / "field.nii");
  save("fixed.txt", contents_of(folder / "fixed.txt") + "3 3 3\n");
  save("moving.txt", contents_of(folder / "moving.txt") + "300 3 3\n");
  EXPECT_THAT(report_of(by_points())["warnings"].dump(), HasSubstr("first number 3, lie outside the moving volume"));
  EXPECT_TRUE(contents_of(folder / "field.nii") == field);
}

TEST_F(Guided, AMaskThatLandmarksOverruleIsWarnedOf) {
  save("fixed.txt", "-1.5 0.5 0.5\n1.5 0.5 0.5\n");
  save("moving.txt", "-2.5 0.5 0.5\n2.5 0.5 0.5\n");
  EXPECT_THAT(report_of(by_points() + Words{"--incompressible-mask", "cube.nii"})["warnings"].dump(),
              testing::ContainsRegex("cube.nii: only [0-9]+% of its voxels keep their volume"));
  EXPECT_EQ(report_of({"--incompressible-mask", "cube.nii"})["warnings"].size(), 0);
}

TEST_F(Guided, ARunWithoutDeformationSaysThatGuidanceDoesLittle) {
  const std::string warnings =
      report_of(by_points() + Words{"--rigid-mask", "cube.nii", "--warps", "0"})["warnings"].dump();
  EXPECT_THAT(warnings, HasSubstr("moving.txt: this run does not deform"));
  EXPECT_THAT(warnings, HasSubstr("cube.nii: acts only on the deformation"));
}

TEST_F(Guided, GuidanceWithNothingToActOnIsRefused) {
  save("far.txt", "100 0 0\n90 0 0\n");
  save_cube("other.nii", 2);
  save_cube("far.nii", 1, {0, 50, 0});
  EXPECT_TRUE(refuses(registration({"--fixed-labels", "cube.nii"}), 2, {"--moving-labels", "go together"}));
  EXPECT_TRUE(refuses(registration(by_points("far.txt")), 3, {"far.txt", "none of the moving", "--coordinates"}));
  EXPECT_TRUE(refuses(registration({"--fixed-labels", "cube.nii", "--moving-labels", "other.nii"}), 3,
                      {"cube.nii and other.nii", "no label in common"}));
  EXPECT_TRUE(refuses(registration({"--fixed-labels", "cube.nii", "--moving-labels", "far.nii"}), 3,
                      {"far.nii", "no label within the moving volume"}));
  EXPECT_TRUE(refuses(registration({"--rigid-mask", "far.nii"}), 3, {"far.nii", "marks no voxel"}));
  EXPECT_TRUE(refuses(registration({"--incompressible-mask", "cube.nii", "--warped", "cube.nii"}), 3, {"cube.nii"}));
}

TEST_F(Guided, OnlyTheGuidingColumnsOfAManifestGuideAndAChangeToThemIsNoticed) {
  const auto save_study = [&](const std::string& mask_column) {
    save("study.csv", "name,fixed,moving,fixed_points,moving_points,guide_fixed_points,guide_moving_points," +
                          mask_column +
                          "\nscored,fixed.nii,moving.nii,fixed.txt,moving.txt,,,\n"
                          "guided,fixed.nii,moving.nii,,,fixed.txt,moving.txt,cube.nii\n");
  };
  const auto run = [&] {
    return voxflow(Words{"batch", "study.csv", "-o", "out", "--coordinates", "lps"} + with_motion()).err;
  };
  const auto is_field_of = [&](const std::string& row, const Words& options) {
    EXPECT_TRUE(succeeded(voxflow(registration(options))));
    return contents_of(folder / "field.nii") == contents_of(folder / "out" / row / "field.nii");
  };
  save_study("rigid_mask");
  EXPECT_THAT(run(), HasSubstr("2 registered"));
  EXPECT_TRUE(is_field_of("scored", {}));
  EXPECT_TRUE(is_field_of("guided", by_points() + Words{"--rigid-mask", "cube.nii"}));
  EXPECT_THAT(run(), HasSubstr("0 registered"));
  save_cube("cube.nii", 1, {1, 0, 0});
  EXPECT_THAT(run(), HasSubstr("1 registered"));
  save_study("incompressible_mask");
  EXPECT_THAT(run(), HasSubstr("1 registered"));
}

}  // namespace
}  // namespace voxflow
