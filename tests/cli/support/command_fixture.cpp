#include "cli/support/command_fixture.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "io/image/read.h"
#include "io/image/write.h"
#include "support/phantom.h"

namespace voxflow {

std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  return contents.str();
}

Words bound_by_permissions() {
  if (geteuid() != 0) return {};
  const std::string overrides = "-dac_override,-dac_read_search";
  return {"setpriv", "--bounding-set=" + overrides, "--inh-caps=" + overrides};
}

Words with_motion(const Words& options) {
  const auto has = [&](const char* flag) { return std::ranges::count(options, flag) > 0; };
  return has("--preset") || has("--config") ? options : Words{"--preset", "motion"} + options;
}

std::string cache_at(const std::filesystem::path& folder) { return "XDG_CACHE_HOME=" + folder.string(); }

testing::AssertionResult succeeded(const Outcome& outcome) {
  return testing::AssertionResult(outcome.status == 0) << outcome;
}

CommandTest::CommandTest() {
  const Grid grid = centered_grid({20, 18, 16});
  save("fixed.nii", Texture().sample(grid, Affine{.offset = true_shift}));
  save("moving.nii", Texture().sample(grid));
}

Words CommandTest::command(const Words& arguments, const Words& prefix) const {
  // Keeps out the user's tuning file, and the test runner's PoCL settings and ignored signals.
  const Words start{"env",
                    "--unset=POCL_CACHE_DIR",
                    "--unset=POCL_WORK_GROUP_SPECIALIZATION",
                    "--default-signal",
                    "--chdir=" + folder.path().string(),
                    "XDG_CONFIG_HOME=" + folder.path().string()};
  return start + prefix + Words{VOXFLOW_PROGRAM} + arguments;
}

Outcome CommandTest::voxflow(const Words& arguments, const Words& prefix) const {
  return Process(command(arguments, prefix)).wait();
}

Words CommandTest::by_default(const Words& options) {
  return Words{"register", "fixed.nii", "moving.nii", "-o", "field.nii"} + options;
}

Words CommandTest::registration(const Words& options) { return by_default(with_motion(options)); }

void CommandTest::save(const std::string& name, const Volume& volume) const {
  Outputs outputs({folder / name}, {});
  write_image(outputs, folder / name, volume);
  outputs.commit();
}

void CommandTest::save(const std::string& name, const std::string& bytes) const {
  std::ofstream(folder / name, std::ios::binary) << bytes;
}

Field CommandTest::load_field(const std::string& name) const { return read_field(folder / name, {}); }

nlohmann::json CommandTest::report_of(const Words& options, const Words& prefix) const {
  const Outcome outcome = voxflow(registration(options + Words{"--json", "/dev/stdout"}), prefix);
  EXPECT_TRUE(succeeded(outcome));
  return nlohmann::json::parse(outcome.out);
}

CommandTest::Files CommandTest::files() const {
  Files digests;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    digests[entry.path().filename()] = std::hash<std::string>{}(entry.is_regular_file() ? contents_of(entry) : "");
  }
  return digests;
}

testing::AssertionResult CommandTest::refused(const Outcome& outcome, const Files& before, int status,
                                              const Words& phrases) const {
  const auto failure = [&](const std::string& fault) {
    return testing::AssertionFailure() << fault << '\n' << outcome;
  };
  if (outcome.status != status) return failure("the exit code is not " + std::to_string(status));
  if (!outcome.out.empty()) return failure("stdout is not empty");
  if (!outcome.err.starts_with("voxflow: error: ") || std::ranges::count(outcome.err, '\n') != 1) {
    return failure("stderr is not one error line");
  }
  for (const std::string& phrase : phrases) {
    if (outcome.err.find(phrase) == std::string::npos) return failure("the message lacks: " + phrase);
  }
  if (files() != before) return failure("the files have changed, to " + testing::PrintToString(files()));
  return testing::AssertionSuccess();
}

testing::AssertionResult CommandTest::refuses(const Words& arguments, int status, const Words& phrases,
                                              const Words& prefix) const {
  const Files before = files();
  return refused(voxflow(arguments, prefix), before, status, phrases);
}

std::vector<std::filesystem::path> CommandTest::fill_cache(const std::filesystem::path& cache) const {
  // The cache that all tests share holds other kernels too.
  static const ScratchFolder original;
  if (std::filesystem::is_empty(original.path())) {
    EXPECT_TRUE(succeeded(voxflow(registration(), {cache_at(original.path())})));
  }
  std::filesystem::copy(original.path(), cache, std::filesystem::copy_options::recursive);
  const std::filesystem::directory_iterator entries(cache / "voxflow" / "kernels");
  std::vector<std::filesystem::path> kernels(begin(entries), end(entries));
  std::ranges::sort(kernels, {}, [](const std::filesystem::path& kernel) { return file_size(kernel); });
  return kernels;
}

}  // namespace voxflow
