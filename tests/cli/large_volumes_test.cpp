#include <sched.h>

#include <regex>

#include "cli/support/command_fixture.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

class LargeVolumes : public CommandTest {
 protected:
  LargeVolumes() {
    save("fixed.nii", Texture().sample(grid, Affine{.offset = true_shift}));
    save("moving.nii", Texture().sample(grid));
  }

  std::size_t predicted(const std::string& what, const Words& options = {}) const {
    const Outcome outcome = voxflow(registration(Words{"--dry-run"} + options));
    std::smatch number;
    EXPECT_TRUE(std::regex_search(outcome.out, number, std::regex(what + ": ([0-9]+) bytes"))) << outcome;
    return number.empty() ? 0 : std::stoull(number[1]);
  }

  const Grid grid = centered_grid({32, 24, 200});
};

/// With the part of its need at which its finest level no longer fits whole.
// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture parameters in no other way.
class EachPreset : public LargeVolumes, public testing::WithParamInterface<std::pair<std::string, int>> {};

INSTANTIATE_TEST_SUITE_P(LargeVolumes, EachPreset, testing::Values(std::pair{"motion", 2}, std::pair{"auto", 4}));

TEST_P(EachPreset, ADryRunWritesNothingAndItsFigureSuffices) {
  const Words preset{"--preset", GetParam().first};
  const Files before = files();
  const std::size_t need = predicted("device memory", preset + Words{"--json", "run.json"});
  EXPECT_EQ(files(), before);
  const nlohmann::json report = report_of(preset + Words{"--max-memory", std::to_string(need)});
  EXPECT_EQ(report["blocks"], 1);
  EXPECT_GT(report["peak_device_bytes"], 0.8 * need);

  const std::size_t part = need / GetParam().second;
  const Words limited = preset + Words{"--max-memory", std::to_string(part)};
  EXPECT_EQ(predicted("device memory", limited), part);
  EXPECT_EQ(predicted("without blocks", limited), need);
  EXPECT_GT(report_of(limited)["blocks"], 1);
}

TEST_F(LargeVolumes, ADryRunCountsTheFeaturesThatBlocksKeepOnTheHost) {
  const auto host_bytes = [&](const char* features) {
    return predicted("host memory", {"--preset", "followup", "--features", features, "--max-memory", "17M"});
  };
  EXPECT_GE(host_bytes("1"), host_bytes("0") + grid.voxels() * 2 * 12 * sizeof(float));
}

TEST_F(LargeVolumes, ADryRunRefusesWhatCannotRun) {
  EXPECT_TRUE(refuses(registration({"--dry-run", "--max-memory", "1M"}), 4, {"too little device memory"}));
  EXPECT_TRUE(refuses(registration({"--dry-run", "--init", "absent.nii"}), 3, {"absent.nii"}));
}

TEST_F(LargeVolumes, TooLittleHostMemoryIsRefusedFromTheHeaders) {
  const std::size_t need = predicted("host memory");
  EXPECT_TRUE(succeeded(voxflow(registration({"--max-host-memory", std::to_string(need)}))));
  EXPECT_TRUE(refuses(registration({"--max-host-memory", std::to_string(need - 1)}), 3,
                      {"fixed.nii", "too little host memory"}));
}

TEST_F(LargeVolumes, TheGrantedCoresAreKeptToAndDoNotChangeTheBits) {
  const Words one_core{"taskset", "--cpu-list", std::to_string(sched_getcpu())};
  EXPECT_THAT(voxflow({"devices"}, one_core).out, testing::HasSubstr(" 1 compute units"));
  const Words aligning = registration({"--align", "affine", "--device", "cpu"});
  ASSERT_TRUE(succeeded(voxflow(aligning, one_core)));
  const Files on_one_core = files();
  ASSERT_TRUE(succeeded(voxflow(aligning, {"POCL_MAX_PTHREAD_COUNT=7"})));
  EXPECT_EQ(files(), on_one_core);
}

TEST_F(LargeVolumes, FieldsCanBeWrittenOnACoarserGrid) {
  ASSERT_TRUE(
      succeeded(voxflow(registration({"--field-spacing", "4", "--inverse", "back.nii", "--preview", "p.png"}))));
  for (const auto& [name, shift] : {std::pair{"field.nii", true_shift}, {"back.nii", -1 * true_shift}}) {
    const Field field = load_field(name);
    EXPECT_EQ(field.grid.size, (Size3{9, 7, 51}));
    EXPECT_LT(norm(field.grid.center() - grid.center()), 1e-4);
    EXPECT_LT(field_error(field, Affine{.offset = shift}, 1).mean, 0.1);
  }
}

}  // namespace
}  // namespace voxflow
