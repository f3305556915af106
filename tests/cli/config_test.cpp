#include "cli/support/command_fixture.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

class Config : public CommandTest {
 protected:
  nlohmann::json options_from(const std::string& text, const Words& flags = {}) const {
    save("solver.cfg", text);
    return report_of(Words{"--config", "solver.cfg"} + flags).at("options");
  }

  testing::AssertionResult is_refused(const std::string& text, const Words& phrases) const {
    save("solver.cfg", text);
    return refuses(registration({"--config", "solver.cfg"}), 2, Words{"solver.cfg: "} + phrases);
  }
};

TEST_F(Config, OverridesThePresetAndYieldsToFlags) {
  nlohmann::json expected = report_of({"--preset", "classic"}).at("options");
  expected["lambda"] = 3;
  expected["tau"] = 0.25;
  EXPECT_EQ(options_from("lambda = 3\ntau = 0.5\npreset = classic\n", {"--tau", "0.25"}), expected);
  EXPECT_EQ(options_from("lambda = 3\ntau = 0.25\npreset = motion\n", {"--preset", "classic"}), expected);
}

TEST_F(Config, KeepsItsMarginWhenAFlagNamesTheAlignment) {
  for (const Words& flags : {Words{"--align", "center"}, Words{"--align", "center", "--affine-only"}}) {
    EXPECT_EQ(options_from("preset = multimodal\nalign_margin = 0.15\n", flags).at("align_margin"), 0.15);
    EXPECT_EQ(options_from("preset = multimodal\n", flags).at("align_margin"), 0);
  }
}

TEST_F(Config, IsReadAsPeopleSaveIt) {
  const nlohmann::json expected =
      report_of({"--preset", "auto", "--huber-tv", "0.125", "--warps", "3,2"}).at("options");
  for (const std::string text : {
           "format_version = 1\nhuber_tv = 0.125\nwarps = 3,2\n",
           "\xEF\xBB\xBFhuber_tv = 0.125\nwarps = 3,2\n",
           "huber_tv = 0.125\r\n\r\nwarps = 3,2\r\n",
           "# Old line ends.\rhuber_tv = 0.125\rwarps = 3,2\r",
           "Huber_TV = '0.125'\nWARPS = \"3,2\"\n",
           "# For the liver.\n\thuber-tv=1.25e-1  # Softer.\n warps = 3, 2",
       }) {
    EXPECT_EQ(options_from(text), expected) << text;
  }
}

TEST_F(Config, ThatHoldsTheOptionsOfARunGivesItsField) {
  const Grid grid = centered_grid({20, 18, 16});
  Volume negative = Texture().sample(grid);
  for (float& value : negative.writable()) value = -value;
  for (const auto& [moving, choice] : {std::pair{Texture().sample(grid), "followup"}, {negative, "multimodal"}}) {
    save("moving.nii", moving);
    const nlohmann::json report = report_of({"--preset", "auto"});
    ASSERT_EQ(report.at("trials").at("choice"), choice);
    const std::string field = contents_of(folder / "field.nii");
    std::string config;
    for (const auto& [key, value] : report.at("options").items()) config += key + " = " + value.dump() + '\n';
    std::erase_if(config, [](char letter) { return letter == '[' || letter == ']'; });
    EXPECT_EQ(options_from(config), report.at("options"));
    EXPECT_TRUE(contents_of(folder / "field.nii") == field) << choice;
  }
}

TEST_F(Config, FaultsNameTheFile) {
  EXPECT_TRUE(is_refused("format_version = 2\nnovelty = 1\n", {"format_version is '2'", "version 1"}));
  EXPECT_TRUE(is_refused("lambda = -3\n", {"lambda", "'-3'", "a number from"}));
  EXPECT_TRUE(is_refused("lambda = 2,5\n", {"lambda", "'2,5'"}));
  EXPECT_TRUE(is_refused("lambda =\n", {"lambda"}));
  EXPECT_TRUE(is_refused("lamda = 3\n", {"'lamda'"}));
  EXPECT_TRUE(is_refused("preset = fast\n", {"'fast'"}));
  EXPECT_TRUE(is_refused("huber_tv = 1\nhuber-tv = 2\n", {"twice"}));
  EXPECT_TRUE(is_refused("lambda: 3\n", {"'lambda: 3'", "key = value"}));
  EXPECT_TRUE(is_refused(contents_of(folder / "fixed.nii"), {"UTF-8 text"}));
  EXPECT_TRUE(refuses(registration({"--config", "absent.cfg"}), 3, {"absent.cfg: No such file"}));
}

}  // namespace
}  // namespace voxflow
