#include "cli/support/command_fixture.h"
#include "device/device.h"
#include "device/tuning_file.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

// As version 1 was written. Later versions must go on reading it.
constexpr std::string_view first_tuning_file = R"({
  "format_version": 1,
  "device": "An earlier device",
  "driver": "1.0",
  "kernels": "tiles",
  "shape": {"tile": "8x8x8", "group": "8x8x4", "lanes": 1, "registers": 0},
  "fused_iterations": 2,
  "kernel_shapes": {"rof": {"tile": "16x4x4", "group": "16x4x2", "lanes": 1, "registers": 64}}
})";

class TuningFile : public CommandTest {
 protected:
  static std::string edited(std::string_view from, std::string_view to) {
    std::string text(first_tuning_file);
    return text.replace(text.find(from), from.size(), to);
  }

  /// Where the program looks, under the fixture's XDG_CONFIG_HOME.
  std::string store(std::string_view text) const {
    const DeviceInfo device = choose_device(list_devices(), DeviceOptions{}.selector);
    const std::filesystem::path name = stored_tuning_file(device).filename();
    create_directory(folder / "voxflow");
    save("voxflow" / name, std::string(text));
    return name;
  }
};

TEST_F(TuningFile, OfVersion1IsReadAndWrittenBack) {
  save("old.json", std::string(first_tuning_file));
  const Tuning tuning = read_tuning(folder / "old.json");
  EXPECT_EQ(tuning.schedule, Schedule::Tiles);
  EXPECT_EQ(tuning.shape_of("flow"), (Shape{{8, 8, 8}, {8, 8, 4}, 1, 0}));
  EXPECT_EQ(tuning.shape_of("rof"), (Shape{{16, 4, 4}, {16, 4, 2}, 1, 64}));
  DeviceInfo device;
  device.name = "An earlier device";
  device.driver = "1.0";
  nlohmann::json written = nlohmann::json::parse(to_json(tuning, device));
  // These have no stencil, and work in vectors whatever the tile.
  for (const char* kernel : {"blur_march", "pyramid"}) EXPECT_EQ(written.at("kernel_shapes").erase(kernel), 1);
  EXPECT_EQ(written, nlohmann::json::parse(first_tuning_file));
}

TEST_F(TuningFile, HoldsEveryCandidate) {
  for (const bool is_cpu : {true, false}) {
    DeviceInfo device;
    device.is_cpu = is_cpu;
    for (const Tuning& candidate : tuning_candidates(device)) {
      save("candidate.json", to_json(candidate, device));
      const Tuning read = read_tuning(folder / "candidate.json");
      EXPECT_EQ(read.schedule, candidate.schedule);
      EXPECT_EQ(read.fused_iterations, candidate.fused_iterations);
      for (const char* kernel : {"flow", "iterate", "blur_march"})
        EXPECT_EQ(read.shape_of(kernel), candidate.shape_of(kernel)) << kernel;
    }
  }
}

TEST_F(TuningFile, IsUsedButNeverWrittenByRegister) {
  const nlohmann::json untuned = report_of({}).at("device");
  EXPECT_FALSE(exists(folder / "voxflow"));
  const bool is_tiled = untuned.at("kernels") == "tiles";
  const std::string text = is_tiled ? edited("tiles", "direct") : std::string(first_tuning_file);

  const std::string name = store(text);
  EXPECT_EQ(report_of({}).at("device").at("kernels"), is_tiled ? "direct" : "tiles");
  EXPECT_LT(field_error(load_field(), Affine{.offset = true_shift}).mean, 0.1);
  EXPECT_EQ(contents_of(folder / "voxflow" / name), text);
  EXPECT_EQ(report_of({"--kernels", untuned.at("kernels")}).at("device"), untuned);

  store("damaged");
  save("other.json", text);
  EXPECT_EQ(report_of({"--tuning", "other.json"}).at("device").at("kernels"), is_tiled ? "direct" : "tiles");
}

TEST_F(TuningFile, FaultsNameTheFileAndTheRemedy) {
  const auto is_refused = [&](std::string_view text, const std::string& cause) {
    return refuses(registration(), 3, {store(text) + ": ", cause, "voxflow tune"});
  };
  EXPECT_TRUE(is_refused(edited("\"format_version\": 1", "\"format_version\": 2"), "format_version is 2"));
  EXPECT_TRUE(is_refused("", "parse error"));
  EXPECT_TRUE(is_refused(first_tuning_file.substr(0, 100), "parse error"));
  EXPECT_TRUE(is_refused(edited("\"shape\"", "\"form\""), "'shape'"));
  EXPECT_TRUE(is_refused(edited("tiles", "warp9"), "warp9"));
  EXPECT_TRUE(is_refused(edited("8x8x4", "8x16x4"), "8x16x4"));
  EXPECT_TRUE(is_refused(edited("iterations\": 2", "iterations\": 9"), "1 to 4"));
  EXPECT_TRUE(refuses(registration({"--tuning", "absent.json"}), 3, {"absent.json: No such file"}));
  EXPECT_TRUE(refuses(registration({"--tuning", "absent.json", "--kernels", "rows"}), 2, {"--tuning", "--kernels"}));
}

using Tune = CommandTest;

TEST_F(Tune, RefusesBadArgumentsBeforeItTimesAnything) {
  EXPECT_TRUE(refuses({"tune", "--size", "4"}, 2, {"--size"}));
  EXPECT_TRUE(refuses({"tune", "fixed.nii"}, 2, {"fixed.nii"}));
  EXPECT_TRUE(refuses({"tune", "-o", "absent/tuning.json"}, 3, {"absent"}));
}

using Bench = CommandTest;

TEST_F(Bench, ReportsItsWorkloadAsJsonOrATable) {
  const Files before = files();
  const Outcome outcome = voxflow({"bench", "--size", "16", "--repeats", "1", "--json"});
  ASSERT_TRUE(succeeded(outcome));
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(report.at("size"), (Size3{16, 16, 16}));
  EXPECT_EQ(report.at("preset"), "motion");
  for (const char* figure : {"/seconds/solve", "/peak_device_bytes", "/voxel_iterations_per_second",
                             "/profile/copy_bytes_per_second", "/profile/kernels/0/calls"}) {
    EXPECT_GT(report.at(nlohmann::json::json_pointer(figure)).get<double>(), 0) << figure;
  }
  EXPECT_THAT(voxflow({"bench", "--size", "16", "--repeats", "1"}).out, testing::HasSubstr("linearise"));
  EXPECT_EQ(files(), before);
  EXPECT_TRUE(refuses({"bench", "--repeats", "0"}, 2, {"--repeats"}));
}

}  // namespace
}  // namespace voxflow
