#include <fstream>

#include "cli/support/command_fixture.h"
#include "device/device_info.h"

namespace voxflow {
namespace {

using Devices = CommandTest;

TEST_F(Devices, ListsLimitsAndMarksTheDefault) {
  const Outcome outcome = voxflow({"devices"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.out, testing::StartsWith("0: "));
  EXPECT_THAT(outcome.out, testing::ContainsRegex(", the default\n.*[0-9]+ compute units.*[0-9]+ work-items"));
}

TEST_F(Devices, FindsADriverThatOnlyTheVariableNames) {
  list_devices();
  std::ifstream loaded("/proc/self/maps");
  std::string pocl;
  while (loaded >> pocl && pocl.find("/libpocl.so") == std::string::npos) continue;
  const ScratchFolder no_drivers;
  const auto naming = [&](const std::string& drivers) {
    return Words{"OCL_ICD_VENDORS=" + no_drivers.path().string(), "OCL_ICD_FILENAMES=" + drivers};
  };
  const Outcome once = voxflow({"devices"}, naming(pocl));
  ASSERT_TRUE(succeeded(once));
  EXPECT_EQ(voxflow({"devices"}, naming("absent.so::libm.so.6:" + pocl + ":" + pocl)).out, once.out);
  EXPECT_EQ(report_of({}, naming(pocl)).at("device").at("platform"), "Portable Computing Language");
}

TEST_F(Devices, ShowsWhatEachKernelNeeds) {
  const Outcome outcome = voxflow({"devices", "--kernels", "--tile", "8x8x8"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.err, "");
  for (const std::string stencil : {"flow", "rof"}) {
    EXPECT_THAT(outcome.out, testing::ContainsRegex("\n" + stencil +
                                                    " [^\n]*\n +tile 8x8x8 for [0-9]+ work-items, [0-9.]+ KiB of local "
                                                    "memory; [0-9]+ [^;]*group[^;]*; [^\n]*registers"));
  }
}

}  // namespace
}  // namespace voxflow
