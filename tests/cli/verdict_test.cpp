#include "cli/support/command_fixture.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class RunVerdict : public CommandTest {
 protected:
  void make_moving_blank() const {
    const Grid grid = centered_grid({20, 18, 16});
    save("moving.nii", Volume(grid));
  }

  /// Leaves the volumes alike, but most of the fixed one without a partner.
  void crop_moving() const { save("moving.nii", Texture().sample(centered_grid({12, 10, 10}))); }
};

TEST_F(RunVerdict, IsPrintedAndStoredWhenGood) {
  EXPECT_THAT(voxflow(by_default()).err, HasSubstr("Verdict: good."));
  EXPECT_EQ(voxflow(registration({"-q"})).err, "");
  EXPECT_EQ(report_of({"--require", "good"})["verdict"]["grade"], "good");
}

TEST_F(RunVerdict, OfAFailureIsGivenWithItsReasonsEvenWhenQuiet) {
  make_moving_blank();
  const Outcome outcome = voxflow(registration({"-q"}));
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, HasSubstr("Verdict: likely failed. The volumes still differ"));
  nlohmann::json verdict = report_of({})["verdict"];
  EXPECT_EQ(verdict["grade"], "failed");
  EXPECT_THAT(verdict["reasons"][0].dump(), HasSubstr("still differ"));
}

TEST_F(RunVerdict, OnUnrelatedOrBlankVolumesIsAFailureByDefault) {
  save("moving.nii", Texture(6, 9).sample(centered_grid({20, 18, 16})));
  const Outcome outcome = voxflow(by_default({"--require", "doubtful"}));
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("Verdict: likely failed. The volumes may not show the same anatomy"));
  make_moving_blank();
  EXPECT_THAT(voxflow(by_default()).err, HasSubstr("Verdict: likely failed."));
}

TEST_F(RunVerdict, BelowTheRequiredOneExitsWithFiveAfterWriting) {
  crop_moving();
  EXPECT_EQ(voxflow(registration({"--require", "good"})).status, 5);
  EXPECT_TRUE(files().contains("field.nii"));
  EXPECT_TRUE(succeeded(voxflow(registration({"--require", "doubtful"}))));
  make_moving_blank();
  EXPECT_EQ(voxflow(registration({"--require", "doubtful"})).status, 5);
  EXPECT_TRUE(refuses(registration({"--require", "failed"}), 2, {"good or doubtful"}));
}

}  // namespace
}  // namespace voxflow
