// Which lines of a table are points.

#include "cli/points/points_fixture.h"

namespace voxflow {
namespace {

TEST_F(Points, ALineThatMayBeAPointIsNeverPassedOver) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"P1,8.5,,\nP2,3,4,5\n", "line 1"},
      {"P1,,,\nP2,3,4,5\n", "line 1"},
      {"P1\tn/a\nP2\t3\t4\t5\n", "line 1"},
      {"nan nan\n3 4 5\n", "line 1"},
      {"#N/A,#N/A,#N/A\n3,4,5\n", "line 1"},
      {"3 4 5\n#REF! 1 2\n", "line 2"},
      {"P1,1,2,\nlabel,x,y,z\nP2,3,4,5\n", "line 1"},
      {"a,1,2O,3\nlabel,x,y,z\nb,4,5,6\n", "line 1"},
      {"a,1,n/a,3\nlabel,x,y,z\nb,4,5,6\n", "line 1"},
      {"apex,1,NaN,NaN\nlabel,x,y,z\nb,4,5,6\n", "line 1"},
      {"apex 1.5 lost 3\nlabel x y z\nb 4 5 6\n", "line 1"},
      {"1,2O,3\n# x,y,z\n4,5,6\n", "line 1"},
      {"1 2 3\nx,y,z\n3,4,5\n", "line 1"},
      {"a 1 2 3\n#2 4 5\n", "line 2"},
      {"label,x,y,z\na,1,2,3\n#2,4\n", "line 3"},
      {"label x y z\na 1 2 3\n#apex 4 5 6\n", "line 3"},
      {"1 2 3\n# the \"first\n4 5 6\n# and last\"\n", "line 2"},
      {"0,1,2\n10.5,20.5,30.5\n", "line 1"},
      {"0\t1\t2\tname\n10.5\t20.5\t30.5\ta\n", "line 1"},
      {"a 1 2 3\nb 4 5 6\nTotal 5 7 9\n", "line 3"}};
  for (const auto& [text, line] : cases)
    EXPECT_TRUE(refuses(moving(text, "out.csv", lps), 3, {"list: " + line})) << text;
}

TEST_F(Points, TitlesAndCommentsArePassedOver) {
  for (const std::string title : {"Patient 12, scan 3 of 2024", "Patient,12,Visit,3", "Case,7", "Case 7 of 12",
                                  "Exported,2024-01-05,12:30", "Marks in x y z", "#1"}) {
    EXPECT_EQ(moved(title + "\nname,x,y,z\na,1,2,3\n", "out.csv", lps), "name,x,y,z\na,2.000000,4.000000,6.000000\n");
    EXPECT_EQ(moved(title + "\nname x y z\na 1 2 3\n", "out.csv", lps), "name,x,y,z\na,2.000000,4.000000,6.000000\n");
  }
  EXPECT_EQ(moved("#scan 2\n#7 8 9\n0.0 1 2\n# 7 8 9\n#-7.5 8 9\n# x y z\n", "out.txt", lps),
            "1.000000 3.000000 5.000000\n");
  EXPECT_EQ(moved("sep=;\n1;2;3\n", "out.txt", lps), "2.000000 4.000000 6.000000\n");
}

TEST_F(Points, TheLastCornerOfASquareIsAPoint) {
  EXPECT_THAT(moved("1 0 0\n0 1 0\n1 1 0\n", "out.txt", lps), testing::EndsWith("\n2.000000 3.000000 3.000000\n"));
}

TEST_F(Points, ANumberSignMayStartAName) {
  const std::string both = "\"#1\",2.000000,4.000000,6.000000\n\"#2\",5.000000,7.000000,9.000000\n";
  EXPECT_EQ(moved("#1,1,2,3\n#2,4,5,6\n", "out.csv", lps), both);
  EXPECT_EQ(moved("name x y z\n#1 1 2 3\n#2 4 5 6\n", "out.csv", lps), "name,x,y,z\n" + both);
}

TEST_F(Points, AColumnOfRowNumbersIsNoCoordinate) {
  const std::string row = "7,2.000000,4.000000,6.000000";
  EXPECT_EQ(moved("#,x,y,z,note\n7,1,2,3,\n", "out.csv", lps), "\"#\",x,y,z,note\n" + row + ",\n");
  EXPECT_EQ(moved("#\tx\ty\tz\tnote\n7\t1\t2\t3\t\n", "out.csv", lps), "\"#\",x,y,z,note\n" + row + ",\n");
  EXPECT_EQ(moved("#\tx\ty\tz\tr\n1\t2\t3\t7\n", "out.csv", lps), "x,y,z,r\n2.000000,4.000000,6.000000,7\n");
  EXPECT_EQ(moved(",0,1,2\n7,1,2,3\n", "out.csv", lps), ",0,1,2\n" + row + "\n");
}

TEST_F(Points, AManifestLosesNoRowAsAComment) {
  save("study.txt", "name fixed moving\n#1 fixed.nii moving.nii\n# only a remark\n#2 fixed.nii lost.nii\n");
  const Words dry_run{"batch", "study.txt", "-o", "out", "--dry-run"};
  const Outcome outcome = voxflow(dry_run);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, testing::HasSubstr("lost.nii"));
  save("study.txt", "name fixed moving\na fixed.nii moving.nii\n#b fixed.nii moving.nii\n");
  EXPECT_TRUE(refuses(dry_run, 3, {"line 3", "'#b'"}));
}

}  // namespace
}  // namespace voxflow
