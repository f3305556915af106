#include "cli/points/points_fixture.h"

namespace voxflow {
namespace {

class PointLabels : public Points {
 protected:
  static std::string markups_with(const Words& labels) {
    nlohmann::json points;
    for (const std::string& label : labels) points.push_back({{"label", label}, {"position", {1, 2, 3}}});
    return nlohmann::json{{"markups", {{{"coordinateSystem", "LPS"}, {"controlPoints", points}}}}}.dump();
  }

  Words labels_in(const std::string& text) const {
    const auto document = nlohmann::json::parse(moved(text, "back.mrk.json", lps));
    Words labels;
    for (const auto& point : document["markups"][0]["controlPoints"]) labels.push_back(point["label"]);
    return labels;
  }
};

TEST_F(PointLabels, ComeBackFromEveryFormat) {
  const Words labels{"#2",   "#apex", "# 3",  " lead", "trail ", "007", "1e3", "a,b",  "a;b", "5\" wide", "\"q\"",
                     "=1+1", "-A",    "@top", "'=x",   "'plain", "-1",  "",    "a\nb", " ",   "Läsion",   "b\tc"};
  for (const char* name : {"out.csv", "out.tsv", "out.txt", "out.fcsv"})
    EXPECT_EQ(labels_in(moved(markups_with(labels), name, from_fixed)), labels) << name;
}

TEST_F(PointLabels, AreGuardedForSpreadsheetsButNotForSlicer) {
  EXPECT_THAT(moved(markups_with({"-A"}), "out.csv", from_fixed), testing::HasSubstr("\n'-A,"));
  EXPECT_THAT(moved(markups_with({"-A"}), "out.fcsv", from_fixed), testing::HasSubstr(",-A,"));
}

TEST_F(PointLabels, KeepBlanksThatAreNoPadding) {
  EXPECT_EQ(labels_in("x,y,z,label\n1,2,3, a\n1, 2, 3, b\n1, 2, 3, \" c\"\n"), (Words{" a", "b", " c"}));
}

TEST_F(PointLabels, NeedNoColumnOfThatName) {
  for (const char* text : {"apex,1,2,3\n", "1 2 3 apex\n", "landmark,x,y,z\napex,1,2,3\n"})
    EXPECT_EQ(labels_in(text), Words{"apex"}) << text;
}

TEST_F(PointLabels, ThatAFormatWouldChangeAreRefused) {
  const std::string cp1252 = "label,x,y,z\nL\xE4sion,1,2,3\n";
  EXPECT_TRUE(refuses(moving(cp1252, "out.mrk.json", lps), 3, {"list: ", "UTF-8"}));
  EXPECT_TRUE(refuses(moving(markups_with({"a", "b\rc"}), "out.txt", lps), 3, {"list: ", "point 2"}));
  EXPECT_THAT(moved(cp1252, "out.csv", lps), testing::HasSubstr("\nL\xE4sion,"));
}

}  // namespace
}  // namespace voxflow
