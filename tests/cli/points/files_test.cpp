#include "cli/points/points_fixture.h"
#include "core/text/csv.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

TEST_F(Points, GoEitherWayInEitherSystem) {
  EXPECT_EQ(moved("10 20 30\n", "out.txt", lps), "11.000000 22.000000 33.000000\n");
  EXPECT_EQ(moved("10 20 30\n", "out.txt", {"--from", "moving", "--coordinates", "lps"}),
            "9.000000 18.000000 27.000000\n");
  EXPECT_EQ(moved("10 20 30\n", "out.txt", from_fixed + Words{"--coordinates", "ras"}),
            "9.000000 18.000000 33.000000\n");
  EXPECT_EQ(moved("r,a,s\n10,20,30\n", "out.csv", from_fixed + Words{"--output-coordinates", "lps"}),
            "l,p,s\n-9.000000,-18.000000,33.000000\n");
}

TEST_F(Points, VoxelIndicesReferToEachImage) {
  const Grid coarse{{4, 4, 4}, {2, 2, 4}, {-10.5, -8.5, -7.5}};
  save("coarse.nii", Volume{coarse, std::vector<float>(64)});
  const Words images = from_fixed + Words{"--fixed", "fixed.nii", "--moving", "coarse.nii", "--coordinates"};
  EXPECT_EQ(moved("2 2 2\n", "out.txt", images + Words{"voxel"}), "2.000000 2.000000 1.250000\n");
  EXPECT_EQ(moved("3 3 3\n", "out.txt", images + Words{"voxel1"}), "3.000000 3.000000 2.250000\n");
  EXPECT_EQ(moved("index\n1\n2 2 2\n", "out.txt", images + Words{"voxel"}), "index\n1\n2.000000 2.000000 1.250000\n");
  EXPECT_TRUE(refuses(moving("index\n1\n2 2 2\n", "new.txt", from_fixed), 2, {"list", "--fixed"}));
  EXPECT_TRUE(refuses(moving("2 2 2\n", "new.fcsv", images + Words{"voxel", "--output-coordinates", "voxel"}), 2,
                      {"cannot hold"}));
}

TEST_F(Points, NothingIsGuessed) {
  EXPECT_TRUE(refuses(moving("1 2 3\n", "out.txt", from_fixed), 2, {"list", "--coordinates"}));
  EXPECT_TRUE(refuses(moving("1 2 3\n", "out.txt", {"--coordinates", "lps"}), 2, {"--from"}));
  EXPECT_TRUE(refuses(moving("r,a,s\n1,2,3\n", "out.txt", lps), 2, {"are ras"}));
  EXPECT_TRUE(refuses(moving("1 2 3\n", "list", lps), 3, {"overwrite"}));
}

TEST_F(Points, SpreadsheetsGiveTheSameResult) {
  for (const char* text :
       {"name,x,y,z\napex,1.5,-2.25,3\n", "\xEF\xBB\xBFname,x,y,z\r\napex,1.5,-2.25,3\r\n",
        "name,x,y,z\rapex,1.5,-2.25,3", "name;x;y;z\napex;1,5;-2,25;3\n", "name\tx\ty\tz\napex\t1,5\t-2,25\t3\n",
        "name,x,y,z\n\"apex\",\"1,5\",\"-2,25\",\"3\"\n", "sep=;\nname;x;y;z;;\n\napex ; 1.5 ; -2.25 ; 3;;\n\n",
        "Marks in x y z for the 5\" phantom,,,\n,,,\nname,x,y,z\napex,1.5,-2.25,3\n",
        "# name x y z\napex   1.5\t-2.25 3e0\n# the very last line\n"}) {
    EXPECT_EQ(moved(text, "out.csv", lps), "name,x,y,z\napex,2.500000,-0.250000,6.000000\n") << text;
  }
}

TEST_F(Points, ColumnsAreFoundByNameAndKept) {
  EXPECT_EQ(
      moved("id,Z (mm),y_mm,X,note\n#1,3,2,1,\"a, \"\"b\"\"\nc\"\n2,0,0,0\n", "out.csv", lps),
      "id,Z (mm),y_mm,X,note\n\"#1\",6.000000,4.000000,2.000000,\"a, \"\"b\"\"\nc\"\n2,3.000000,2.000000,1.000000,\n");
  EXPECT_EQ(moved("# Lung marks\nleft 1 2 3 \"upper lobe\"\n", "out.txt", lps),
            "left 2.000000 4.000000 6.000000 \"upper lobe\"\n");
  EXPECT_EQ(moved("1,250;2,500;3,000\n", "out.txt", lps), "2.250000 4.500000 6.000000\n");
}

TEST_F(Points, AmbiguousOrDamagedListsNameTheCause) {
  const std::vector<std::pair<std::string, Words>> cases{
      {"", {"empty"}},
      {"x,y,z\n", {"no points"}},
      {"x,y\n1,2\n", {"two coordinates"}},
      {"x\n1\n", {"x, y and z"}},
      {"x,y,z\n\n1,2,n/a\n", {"line 3", "'z'", "'n/a'"}},
      {"x,y,z\r\n1,2,3\r\n1,,3\r\n", {"line 3", "empty"}},
      {"x,y,z\n1,2,nan\n", {"line 2", "'nan'"}},
      {"x,y,z\n1,5,2,5,3,5\n", {"line 2", "6 cells"}},
      {"7,1.5,2.5,3.5\n", {"line 1", "4 numbers", "header"}},
      {"1.0 2.o 3.0\n1 2 3\n", {"line 1", "'1.0'"}},
      {"dim-0,dim-1,dim-2\n1,2,3\n", {"line 1", "'dim-0'"}},
      {"x;y;z\n1,250;17;3\n", {"line 2", "'1,250'", "thousands"}},
      {"x;y;z\n1,5;2;3\n1.250;2;3\n", {"line 3", "'1.250'", "'1,5'"}},
      {"x,y,z,x\n1,2,3,4\n", {"two columns named x"}},
      {"x,y,z,i,j,k\n1,2,3,4,5,6\n", {"xyz and ijk"}},
      {"x,y,z,n\n1,2,3,\"a\n4,5,6,\"b\"\n", {"line 2", "quote"}},
      {std::string("\xFF\xFEx\0,\0", 6), {"UTF-8"}},
      {"point\n3\n1 2 3\n", {"line 2", "'3'", "which is 1"}},
      {"point\n2\n1 2 3\n1 2\n", {"line 4", "three numbers"}},
      {"{\"markups\": [", {"line 1"}},
      {"{\"a\":" + std::string(100000, '['), {"deeply"}},
      {R"({"markups": [{"type": "ROI"}]})", {"ROI"}},
      {R"({"markups": [{"coordinateUnits": "um"}]})", {"'um'"}},
      {R"({"markups": [{"controlPoints": [{"position": [1, 2]}]}]})", {"point 1"}}};
  for (const auto& [text, phrases] : cases)
    EXPECT_TRUE(refuses(moving(text, "out.csv", lps), 3, phrases + Words{"list: "})) << text.substr(0, 80);
}

TEST_F(Points, ElastixAndTransformixListsGiveElastixInput) {
  const std::string expected = "point\n1\n2.500000 4.000000 6.000000\n";
  EXPECT_EQ(moved("point\r\n1\r\n1.5 2 3\r\n", "out.txt", from_fixed), expected);
  EXPECT_EQ(moved("Point\t0\t; InputIndex = [ 9 9 9 ]\t; InputPoint = [ 9 9 9 ]\t; OutputIndexFixed = [ 7 7 7 ]\t; "
                  "OutputPoint = [ 1.5 2 3 ]\t; Deformation = [ -7.5 -7 -6 ]\n",
                  "out.txt", from_fixed),
            expected);
  const Outcome outcome = voxflow(moving("1.5 2 3 apex\n", "/dev/stdout", lps + Words{"--format", "elastix"}));
  EXPECT_EQ(outcome.out, expected);
  EXPECT_THAT(outcome.err, HasSubstr("no place for some columns"));
}

TEST_F(Points, FcsvKeepsItsCells) {
  const std::string columns = "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n";
  const std::string rest = ",0,0,0,1,1,0,1,\"F, 1\",,node,2,0\n";
  const std::string top = "# Markups fiducial file version = 4.11\n# CoordinateSystem = ";
  const std::string file = top + "0\n" + columns + "a,10,20,30" + rest;
  EXPECT_EQ(moved(file, "out.fcsv", from_fixed), top + "RAS\n" + columns + "a,9.000000,18.000000,33.000000" + rest);
  const auto markup = nlohmann::json::parse(moved(file, "out.mrk.json", from_fixed))["markups"][0];
  EXPECT_EQ(markup["coordinateSystem"], "RAS");
  EXPECT_EQ(markup["controlPoints"], R"([{"label": "F, 1", "description": "", "position": [9, 18, 33]}])"_json);
}

TEST_F(Points, MarkupsKeepTheirProperties) {
  auto document = R"({"markups": [
    {"type": "Fiducial", "coordinateSystem": "LPS", "display": {"color": [1, 0, 0]}, "controlPoints": [
      {"label": "later", "position": "", "positionStatus": "undefined"},
      {"label": "apex", "locked": true, "position": [10, 20, 30], "orientation": [-1, 0, 0, 0, -1, 0, 0, 0, 1]}]},
    {"type": "Line", "coordinateSystem": "LPS", "measurements": [{"name": "length", "value": 5}],
     "controlPoints": [{"label": "end", "position": [0, 0, 0]}]}]})"_json;
  const std::string file = document.dump();
  EXPECT_EQ(moved(file, "out.csv", from_fixed),
            "label,x,y,z,description,defined\nlater,,,,,0\napex,11.000000,22.000000,33.000000,,1\n"
            "end,1.000000,2.000000,3.000000,,1\n");
  EXPECT_THAT(moved(file, "out.fcsv", from_fixed),
              HasSubstr("\n2,11.000000,22.000000,33.000000,0,0,0,1,1,1,0,apex,,,2,0\n"));
  auto& markups = document["markups"];
  markups[0]["coordinateSystem"] = markups[1]["coordinateSystem"] = "RAS";
  markups[0]["controlPoints"][1]["position"] = {-11, -22, 33};
  markups[0]["controlPoints"][1]["orientation"] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  markups[1]["controlPoints"][0]["position"] = {-1, -2, 3};
  markups[1]["measurements"][0].erase("value");
  EXPECT_EQ(nlohmann::json::parse(moved(file, "out.mrk.json", from_fixed + Words{"--output-coordinates", "ras"})),
            document);
}

TEST(CsvLine, TextCannotBecomeAFormula) {
  EXPECT_EQ(csv_line({"=1+1", "+a", "-1-1", "@a", "-inf", "\t=a", "a;=b"}),
            "'=1+1,'+a,'-1-1,'@a,'-inf,\"'\t=a\",\"a;=b\"\n");
  EXPECT_EQ(csv_line({"-1.5", "+2", "-1e-3", "-1,5", "", "a-b"}), "-1.5,+2,-1e-3,\"-1,5\",,a-b\n");
}

}  // namespace
}  // namespace voxflow
