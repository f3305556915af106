#include "report/verdict.h"

#include <gmock/gmock.h>

namespace voxflow {
namespace {

RunReport run_reaching(double similarity) {
  RunReport report;
  report.summary.levels = {{10, 10, 10}};
  report.summary.voxels = 1000;
  report.summary.similarity_before = 0.2;
  report.summary.similarity_after = similarity;
  report.summary.overlap = 0.9;
  return report;
}

TEST(Verdict, FollowsTheSimilarityThatTheContrastsAllow) {
  EXPECT_EQ(judge_run(run_reaching(0.9)).grade, Grade::Good);
  EXPECT_EQ(judge_run(run_reaching(0.7)).grade, Grade::Doubtful);
  RunReport report = run_reaching(0.5);
  EXPECT_EQ(judge_run(report).grade, Grade::Failed);
  report.options = {{"residual", "any-contrast"}};
  EXPECT_EQ(judge_run(report).grade, Grade::Good);
  report.summary.similarity_after = 0.3;
  EXPECT_EQ(judge_run(report).grade, Grade::Failed);
}

TEST(Verdict, IsNotBoughtBySimilarityAlone) {
  const auto grade_after = [](const auto& change) {
    RunReport report = run_reaching(0.9);
    change(report);
    return judge_run(report).grade;
  };
  EXPECT_EQ(grade_after([](RunReport& run) { run.summary.similarity_before = 0.95; }), Grade::Failed);
  EXPECT_EQ(grade_after([](RunReport& run) { run.summary.overlap = 0.1; }), Grade::Doubtful);
  EXPECT_EQ(grade_after([](RunReport& run) { run.summary.folded_voxels = 1; }), Grade::Doubtful);
  EXPECT_EQ(grade_after([](RunReport& run) { run.summary.folded_voxels = 20; }), Grade::Failed);
  EXPECT_EQ(grade_after([](RunReport& run) { run.warnings = {"odd header"}; }), Grade::Doubtful);
}

TEST(Verdict, WeighsSignsOfChanceAgainstAWeakAgreement) {
  const auto grade_with = [](const StartEvidence& evidence) {
    RunReport report = run_reaching(0.5);
    report.summary.start = evidence;
    return judge_run(report).grade;
  };
  EXPECT_EQ(grade_with({.agreement = 0.35, .turned_rival = 0.2, .log_jacobian_spread = 0.5, .inverse_error = 1.5}),
            Grade::Good);
  EXPECT_EQ(grade_with({.agreement = 0.35, .turned_rival = 0.3}), Grade::Doubtful);
  EXPECT_EQ(grade_with({.agreement = 0.35, .turned_rival = 0.33}), Grade::Failed);
  EXPECT_EQ(grade_with({.agreement = 0.35, .log_jacobian_spread = 0.9}), Grade::Failed);
  EXPECT_EQ(grade_with({.agreement = 0.35, .inverse_error = 3}), Grade::Failed);
  EXPECT_EQ(grade_with({.agreement = 0.35, .affine_share = 0.25}), Grade::Doubtful);
  EXPECT_EQ(grade_with({.agreement = 0.55, .affine_share = 0.25}), Grade::Good);
  EXPECT_EQ(grade_with({.agreement = 0.15}), Grade::Failed);
  EXPECT_EQ(grade_with({.agreement = 0.15, .stayed = true}), Grade::Doubtful) << "noise";
  EXPECT_EQ(grade_with({.agreement = 0.55, .turned_rival = 0.55}), Grade::Good);
  EXPECT_EQ(grade_with({.agreement = 0.55, .turned_rival = 0.55, .voxels = 64 * 64}), Grade::Failed);
  EXPECT_EQ(grade_with({.agreement = 0.6, .better_start = 0.9}), Grade::Failed);
  EXPECT_EQ(grade_with({.agreement = 0.9, .likeness = 0.95}), Grade::Doubtful) << "one person should match in detail";
}

TEST(Verdict, CountsTheOverlapWithoutAOneSidedBlank) {
  RunReport report = run_reaching(0.9);
  report.summary.overlap = 0.2;
  report.summary.start = StartEvidence{.agreement = 0.9};
  EXPECT_EQ(judge_run(report).grade, Grade::Doubtful);
  report.summary.start->one_sided_share = {0.7, 0};
  EXPECT_EQ(judge_run(report).grade, Grade::Good);
}

TEST(Verdict, GivesTheWorstReasonFirst) {
  RunReport report = run_reaching(0.7);
  report.summary.folded_voxels = 20;
  EXPECT_THAT(judge_run(report).reasons,
              testing::ElementsAre(testing::HasSubstr("folds in 2% of"), testing::HasSubstr("still differ")));
}

}  // namespace
}  // namespace voxflow
