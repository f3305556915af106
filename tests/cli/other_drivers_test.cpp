// The program under drivers that are not at hand: PoCL, with some of its answers replaced.
#include <set>
#include <sstream>

#include "cli/support/command_fixture.h"
#include "os/process.h"

namespace voxflow {
namespace {

class OtherDrivers : public CommandTest {
 protected:
  static Words with(const Words& settings) { return Words{"LD_PRELOAD=" OTHER_DRIVERS_LIBRARY} + settings; }

  /// A CPU, and before it a GPU of this kind.
  static Words gpu_that_is(const std::string& kind) {
    return with({"POCL_DEVICES=pthread pthread", "OPENCL_GPU=" + kind});
  }

  /// Expects the usual field, and gives what the run said.
  std::string expect_usual_field(const Words& prefix, const Words& options = {}) const {
    EXPECT_TRUE(succeeded(voxflow(registration())));
    const std::string usual = contents_of(folder / "field.nii");
    remove(folder / "field.nii");
    const Outcome outcome = voxflow(registration(options), prefix);
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_TRUE(contents_of(folder / "field.nii") == usual);
    return outcome.err;
  }

  /// The processes that compiled, in a run whose cache lacks eight kernels; one entry for each program.
  std::multiset<int> compilers_under(const Words& settings) const {
    const ScratchFolder cache;
    const std::vector<std::filesystem::path> kernels = fill_cache(cache.path());
    for (const std::filesystem::path& kernel : std::span(kernels).first(8)) remove(kernel);
    const Words prefix{cache_at(cache.path()), "OPENCL_SOURCE_LOG=" + (cache / "log").string()};
    EXPECT_EQ(expect_usual_field(with(prefix + settings), {"--quiet"}), "");
    for (const std::filesystem::path& kernel : kernels) EXPECT_TRUE(exists(kernel));
    std::istringstream log(contents_of(cache / "log"));
    return {std::istream_iterator<int>(log), {}};
  }
};

TEST_F(OtherDrivers, ADeviceWithTooOldALanguageIsLeftOut) {
  EXPECT_THAT(expect_usual_field(gpu_that_is("old")), testing::StartsWith("Registered on the CPU"));
  const Outcome listing = voxflow({"devices"}, gpu_that_is("old"));
  EXPECT_THAT(listing.out, testing::Not(testing::HasSubstr("GPU")));
  EXPECT_THAT(listing.err, testing::HasSubstr("has only OpenCL C 1.1 and voxflow needs 1.2"));
  EXPECT_TRUE(refuses(registration(), 4, {"no OpenCL device found", "OpenCL C 1.1"}, with({"OPENCL_GPU=old"})));
}

TEST_F(OtherDrivers, AGpuThatFailsGivesWayWithAWarning) {
  EXPECT_THAT(expect_usual_field(gpu_that_is("busy")),
              testing::ContainsRegex("warning: starting .*busy.*; going on with .*\nRegistered on the CPU"));
  EXPECT_THAT(expect_usual_field(gpu_that_is("broken")),
              testing::ContainsRegex("warning: .*fails its self-test.*; going on with .*\nRegistered on the CPU"));
}

TEST_F(OtherDrivers, AGpuGivesWayInAJobThatRegistersNothing) {
  ASSERT_TRUE(succeeded(voxflow(registration())));
  const Outcome outcome = voxflow({"jacobian", "field.nii", "-o", "jacobian.nii"}, gpu_that_is("broken"));
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, testing::HasSubstr("going on with"));
}

TEST_F(OtherDrivers, AGpuThatWasAskedForDoesNotGiveWayToTheCpu) {
  for (const char* selector : {"gpu", "0"})
    EXPECT_TRUE(refuses(registration({"--device", selector}), 4, {"clBuildProgram"}, gpu_that_is("broken")));
}

TEST_F(OtherDrivers, ABatchGoesOnWhenItsLastGpuFails) {
  save("study.csv", "name,fixed,moving\nonly,fixed.nii,moving.nii\n");
  const Outcome outcome = voxflow(Words{"batch", "study.csv", "-o", "out"} + with_motion(), gpu_that_is("broken"));
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, testing::HasSubstr("going on without device 0"));
  ASSERT_TRUE(succeeded(voxflow(registration())));
  EXPECT_TRUE(contents_of(folder / "out/only/field.nii") == contents_of(folder / "field.nii"));
}

TEST_F(OtherDrivers, NvidiasQueriesDoNotBringItsBuildOptions) {
  EXPECT_THAT(expect_usual_field(gpu_that_is("queries"), {"--kernels", "rows", "--precision", "float"}),
              testing::StartsWith("Registered on the GPU"));
}

TEST_F(OtherDrivers, OneThatFailsHidesNoOthersDevices) {
  EXPECT_THAT(expect_usual_field(with({"OPENCL_BAD_PLATFORM=1"})),
              testing::StartsWith("voxflow: warning: the driver 'Ailing' cannot list its devices"));
}

TEST_F(OtherDrivers, HelpersShareTheCompilingAndEachKernelIsCompiledOnce) {
  if (usable_cores() == 1) GTEST_SKIP();
  const std::multiset<int> compilers = compilers_under({});
  EXPECT_EQ(compilers.size(), 8);
  EXPECT_EQ(std::set(compilers.begin(), compilers.end()).size(), 2);
}

TEST_F(OtherDrivers, AHelperThatCrashesOnlyCostsTime) {
  if (usable_cores() == 1) GTEST_SKIP();
  EXPECT_EQ(compilers_under({"OPENCL_CRASH_HELPERS=1"}).size(), 9);
}

}  // namespace
}  // namespace voxflow
