#include <pty.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cli/support/command_fixture.h"
#include "core/version.h"
#include "io/image/read.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using Register = CommandTest;
using testing::HasSubstr;
using testing::MatchesRegex;

constexpr const char* closing_line =
    "Registered on the (CPU|GPU) [^\r\n]* 0 folded voxels\r?\nVerdict: good[^\r\n]*\r?\n";

/// All that arrives at `reader` from a command whose stderr is `writer`. Closes both.
std::string stderr_through(const Words& command, int reader, int writer) {
  Process process(command, writer);
  close(writer);
  std::string text;
  std::array<char, 256> block{};
  for (ssize_t count = 0; (count = read(reader, block.data(), block.size())) > 0;) text.append(block.data(), count);
  close(reader);
  EXPECT_TRUE(succeeded(process.wait())) << text;
  return text;
}

std::string stderr_on_a_terminal(const Words& command) {
  int screen = -1;
  int terminal = -1;
  EXPECT_EQ(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
  return stderr_through(command, screen, terminal);
}

TEST_F(Register, FindsAShiftAndWritesNothingButTheField) {
  const Outcome outcome = voxflow(by_default());
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.out, "");
  EXPECT_LT(field_error(load_field(), Affine{.offset = true_shift}, 3).mean, 0.1);
  EXPECT_THAT(files(),
              testing::ElementsAre(testing::Key("field.nii"), testing::Key("fixed.nii"), testing::Key("moving.nii")));
}

TEST_F(Register, TurnsAProneScanWithNoOptionAndSaysWhatItChose) {
  const Mat3 prone = Mat3::diagonal({-1, -1, 1});
  Volume moving = read_volume(folder / "moving.nii", {}, {});
  moving.grid.origin = prone * moving.grid.origin;
  moving.grid.direction = prone * moving.grid.direction;
  save("moving.nii", moving);
  const Outcome outcome = voxflow(by_default({"--json", "/dev/stdout"}));
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("Chose the preset followup: "),
                             testing::ContainsRegex("turns by (179|180) degrees"), HasSubstr("Verdict: good")));
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(report.at("options").at("preset"), "auto");
  EXPECT_EQ(report.at("trials").at("choice"), "followup");
  EXPECT_LT(field_error(load_field(), Affine{prone, prone * true_shift}, 3).mean, 0.1);
}

TEST_F(Register, GivesTheSameBitsTwice) {
  const Words arguments = by_default({"--warped", "warped.nii.gz", "--jacobian", "jacobian.mha"});
  ASSERT_TRUE(succeeded(voxflow(arguments)));
  const Files first = files();
  for (const char* output : {"field.nii", "warped.nii.gz", "jacobian.mha"}) ASSERT_TRUE(remove(folder / output));
  ASSERT_TRUE(succeeded(voxflow(arguments)));
  EXPECT_EQ(files(), first);
}

TEST_F(Register, ReportsTheRunAsJson) {
  const nlohmann::json report = report_of({"--lambda", "7", "--warps", "3,2", "--jacobian", "jacobian.nii"});
  EXPECT_EQ(report.at("format_version"), 1);
  EXPECT_EQ(report.at("version"), std::string(version()));
  EXPECT_THAT(voxflow({"devices"}).out, HasSubstr(": " + report.at("device").at("name").get<std::string>() + " ("));
  EXPECT_EQ(report.at("options").at("preset"), "motion");
  EXPECT_EQ(report.at("options").at("lambda"), 7);
  EXPECT_EQ(report.at("options").at("warps"), nlohmann::json({3, 2}));
  EXPECT_GT(report.at("similarity").at("after"), report.at("similarity").at("before"));
  const auto [least, greatest] = std::ranges::minmax(voxels_of(read_volume(folder / "jacobian.nii", {}, {})));
  EXPECT_EQ(report.at("jacobian").at("min").get<float>(), least);
  EXPECT_EQ(report.at("jacobian").at("max").get<float>(), greatest);
  EXPECT_EQ(report.at("folded_voxels"), 0);
  EXPECT_GT(report.at("peak_device_bytes"), 3 * sizeof(float) * load_field().grid.voxels());
  for (const char* stage : {"start", "read", "solve", "write"}) EXPECT_GT(report.at("seconds").at(stage), 0) << stage;
  for (const char* stage : {"start", "read", "affine", "solve", "write"}) {
    EXPECT_GE(report.at("seconds").at(stage), 0) << stage;
    EXPECT_LE(report.at("seconds").at(stage), report.at("seconds").at("total")) << stage;
  }
}

TEST_F(Register, LogsTheEnergyAtTheStartAndAfterEachWarp) {
  const nlohmann::json energies = report_of({"--log-energy", "--max-levels", "1", "--warps", "4"}).at("energy");
  ASSERT_EQ(energies.size(), 5);
  EXPECT_EQ(energies.back().at("warp"), 4);
  EXPECT_LT(energies.back().at("data"), energies.front().at("data"));
}

TEST_F(Register, ShowsProgressOnATerminalAndClearsIt) {
  EXPECT_THAT(stderr_on_a_terminal(command(registration())),
              MatchesRegex(std::string("(\r\\[[# ]+\\] +[0-9]+%)+\r\\[#+\\] 100%\r\033\\[K") + closing_line));
}

TEST_F(Register, ShowsNoProgressOnAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  EXPECT_THAT(stderr_through(command(registration()), ends[0], ends[1]), MatchesRegex(closing_line));
}

TEST_F(Register, IsSilentWhenAskedToBe) { EXPECT_EQ(stderr_on_a_terminal(command(by_default({"--quiet"}))), ""); }

TEST_F(Register, NeedsAnAlignmentForVolumesThatLieApart) {
  const Vec3 apart{500, 0, 0};
  Volume moving = read_volume(folder / "moving.nii", {}, {});
  moving.grid.origin = moving.grid.origin + apart;
  save("moving.nii", moving);
  EXPECT_TRUE(refuses(registration(), 3, {"fixed.nii", "moving.nii", "x -10..10", "x 490..510", "--align"}));
  ASSERT_TRUE(succeeded(voxflow(registration({"--align", "center"}))));
  EXPECT_LT(field_error(load_field(), Affine{.offset = apart + true_shift}, 3).mean, 0.1);
}

}  // namespace
}  // namespace voxflow
