// What the values mean is tested in tests/python.
#include "cli/support/command_fixture.h"

namespace voxflow {
namespace {

using Confidence = CommandTest;

TEST_F(Confidence, IsWrittenAndDrawnAndLeavesTheFieldAsItIs) {
  const auto is_drawn = [&] { return contents_of(folder / "page.html").find("\"confidence\":") != std::string::npos; };
  ASSERT_TRUE(succeeded(voxflow(registration({"--report", "page.html"}))));
  EXPECT_FALSE(is_drawn());
  const std::string field = contents_of(folder / "field.nii");
  EXPECT_EQ(report_of({"--report", "page.html", "--confidence", "errors.nii"})["files"]["confidence"], "errors.nii");
  EXPECT_TRUE(is_drawn());
  EXPECT_TRUE(contents_of(folder / "field.nii") == field);

  save("study.csv", "name,fixed,moving\nrow,fixed.nii,moving.nii\n");
  ASSERT_TRUE(succeeded(voxflow(Words{"batch", "study.csv", "-o", "out", "--confidence"} + with_motion())));
  EXPECT_TRUE(contents_of(folder / "out/row/confidence.nii") == contents_of(folder / "errors.nii"));
  EXPECT_TRUE(refuses(registration({"--confidence", "fixed.nii"}), 3, {"fixed.nii"}));
}

}  // namespace
}  // namespace voxflow
