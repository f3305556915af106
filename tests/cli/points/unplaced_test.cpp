#include <fmt/core.h>

#include "cli/points/points_fixture.h"
#include "io/text/table.h"

namespace voxflow {
namespace {

/// Lists of four points at x = 10, 20, 30 and 40, in each of 3D Slicer's formats. One was never placed, and has x = 0.
class UnplacedPoints : public Points {
 protected:
  static Words lists_without(int unplaced) {
    nlohmann::json points;
    std::string fcsv =
        "# CoordinateSystem = LPS\n# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n";
    std::string table = "label,l,p,s,defined,selected,visible,locked,description\n";
    for (int point = 1; point <= 4; ++point) {
      const bool was_placed = point != unplaced;
      const int x = was_placed ? 10 * point : 0;
      points.push_back({{"position", {x, 0, 0}}, {"positionStatus", was_placed ? "defined" : "missing"}});
      fcsv += fmt::format("{0},{1},0,0,0,0,0,1,1,1,0,F-{0},,,{2},0\n", point, x, was_placed ? 2 : 3);
      table += fmt::format("F-{},{},0,0,{:d},1,1,0,\n", point, x, was_placed);
    }
    return {nlohmann::json{{"markups", {{{"coordinateSystem", "LPS"}, {"controlPoints", points}}}}}.dump(), fcsv,
            table};
  }

  Words comparing(const std::string& fixed, const std::string& moving) const {
    save("a", fixed);
    save("b", moving);
    return {"evaluate", "--fixed-points", "a", "--moving-points", "b", "--coordinates", "lps", "--format", "json"};
  }

  void expect_two_pairs(const Words& arguments, double error) const {
    const Outcome outcome = voxflow(arguments);
    ASSERT_TRUE(succeeded(outcome));
    const auto after = nlohmann::json::parse(outcome.out)["after"];
    EXPECT_EQ(after["landmarks"], 2);
    EXPECT_NEAR(after["landmark_error_max_mm"], error, 1e-5);
  }
};

TEST_F(UnplacedPoints, DropOutWithTheirPartners) {
  for (const std::string& fixed : lists_without(1)) {
    for (const std::string& moving : lists_without(3)) expect_two_pairs(comparing(fixed, moving), 0);
  }
  expect_two_pairs(comparing("x,y,z,Defined\n,,,FALSE\n1,2,3,TRUE\n4,5,6,1.0\n", "9 9 9\n1 2 3\n4 5 6\n"), 0);
}

TEST_F(UnplacedPoints, KeepTheirPlacesInEveryOutput) {
  for (const std::string& list : lists_without(1)) {
    for (const char* name : {"out.csv", "out.txt", "out.fcsv", "out.mrk.json"}) {
      SCOPED_TRACE(list + name);
      expect_two_pairs(comparing(moved(list, name, {"--from", "moving"}), lists_without(3)[0]), std::sqrt(14));
    }
    EXPECT_TRUE(refuses(moving(list, "new.txt", from_fixed + Words{"--format", "elastix"}), 3, {"never placed"}));
  }
}

TEST_F(UnplacedPoints, DoNotCountInABatch) {
  save("a.fcsv", lists_without(1)[1]);
  save("b.csv", lists_without(3)[2]);
  save("study.csv", "name,fixed,moving,fixed_points,moving_points\nrow,fixed.nii,moving.nii,a.fcsv,b.csv\n");
  ASSERT_TRUE(succeeded(voxflow({"batch", "study.csv", "-o", "out"})));
  const Table results = parse_table(contents_of(folder / "out/results.csv"),
                                    {[](const Cells& cells) { return cells.size() > 9; }, {}, ""});
  const auto column = std::ranges::find(results.header, "landmark_error_mm_before") - results.header.begin();
  EXPECT_EQ(results.rows.at(0)[column], "0.000000");
}

TEST_F(UnplacedPoints, EmptyRowsCannotShiftThePairing) {
  const std::string second_empty = "x,y,z\n1,2,3\n,,\n7,8,9\n";
  expect_two_pairs(comparing(second_empty, second_empty), 0);
  expect_two_pairs(comparing(second_empty, "1 2 3\n7 8 9\n"), 0);
  EXPECT_TRUE(refuses(comparing(second_empty, "x,y,z\n1,2,3\n4,5,6\n,,\n"), 3, {"a: line 3", "line 4 of b"}));
}

TEST_F(UnplacedPoints, EmptyRowsKeepTheirPlacesOrAreNamed) {
  const std::string second_empty = "x,y,z\n1,2,3\n,,\n7,8,9\n";
  EXPECT_EQ(moved(second_empty, "out.csv", lps),
            "x,y,z\n2.000000,4.000000,6.000000\n,,\n8.000000,10.000000,12.000000\n");
  for (const char* name : {"out.csv", "out.tsv"}) {
    EXPECT_TRUE(refuses(comparing(moved(second_empty, name, lps), moved("1;2;3\n4;5;6\n;;\n", name, lps)), 3,
                        {"a: line 3", "line 3 of b"}));
  }
  for (const char* name : {"out.txt", "out.fcsv", "out.mrk.json"}) {
    const Outcome outcome = voxflow(moving(second_empty, name, lps));
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, testing::HasSubstr("list: line 3 is empty"));
  }
}

TEST_F(UnplacedPoints, Refusals) {
  EXPECT_TRUE(refuses(comparing(lists_without(1)[0], "1 2 3\n4 5 6\n7 7 7\n"), 3, {"3 point(s)", "a has 4"}));
  const std::string header = "x,y,z,defined\n";
  EXPECT_TRUE(refuses(comparing(header + "1,2,3,1\n,,,0\n", header + ",,,0\n1,2,3,1\n"), 3, {"placed in both"}));
  EXPECT_TRUE(refuses(comparing(header + "1,2,3,maybe\n", "1 2 3\n"), 3, {"line 2", "'maybe'"}));
}

}  // namespace
}  // namespace voxflow
