#include <csignal>

#include "cli/support/command_fixture.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

class Interruption : public CommandTest {
 protected:
  Interruption() {
    for (const char* output : {"field.nii", "warped.mha", "run.json"}) save(output, "earlier");
  }

  const Words arguments = registration({"--warped", "warped.mha", "--json", "run.json"});
};

TEST_F(Interruption, ASignalDuringTheWriteLeavesEarlierOutputs) {
  const Files before = files();
  const std::uintmax_t volume_bytes = file_size(folder / "fixed.nii");
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    // Within the field, which has three components, and within the warped volume that follows it.
    for (const std::uintmax_t bytes : {volume_bytes, volume_bytes * 7 / 2}) {
      const Outcome outcome =
          voxflow(arguments, {"LD_PRELOAD=" SIGNAL_IN_WRITE_LIBRARY, "WRITE_SIGNAL=" + std::to_string(signal),
                              "WRITE_SIGNAL_BYTES=" + std::to_string(bytes)});
      EXPECT_EQ(outcome.status, -signal) << outcome;
      Files after = files();
      // Nothing can tidy up after SIGKILL, but what it leaves is hidden.
      if (signal == SIGKILL) std::erase_if(after, [](const auto& file) { return file.first.starts_with('.'); });
      EXPECT_EQ(after, before) << "signal " << signal << " after " << bytes << " bytes";
    }
  }
}

TEST_F(Interruption, AFullDiskLeavesEarlierOutputs) {
  save("fixed.nii", Texture().sample(centered_grid({48, 48, 48})));
  ASSERT_TRUE(succeeded(voxflow(
      {"register", "moving.nii", "moving.nii", "-o", "/dev/null", "--warped", "/dev/null", "--preset", "motion"})));
  EXPECT_TRUE(refuses(arguments, 3, {"field.nii: cannot be written"}, {"prlimit", "--fsize=1000000"}));
  // Too little even for the driver's own files.
  EXPECT_TRUE(refuses(arguments, 3, {"cannot be written"}, {"prlimit", "--fsize=10000"}));
}

}  // namespace
}  // namespace voxflow
