#include <set>
#include <sstream>

#include "cli/support/command_fixture.h"
#include "support/full_run.h"

namespace voxflow {
namespace {

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The OpenCL functions among a binary's dynamic symbols, which `filter` narrows.
std::set<std::string> opencl_symbols(const std::string& binary, const std::string& filter) {
  std::set<std::string> names;
  for (const std::string& name : lines_of(Process({"nm", "--dynamic", "--just-symbols", filter, binary}).wait().out)) {
    if (name.starts_with("cl") && std::isupper(name[2]) != 0) names.insert(name.substr(0, name.find('@')));
  }
  return names;
}

/// A place in the program that calls OpenCL.
struct CallSite {
  std::string function;
  std::size_t last_call = 0;  ///< The first may belong to the warm-up, whose result is not written.
};

class DeviceFault : public CommandTest {
 protected:
  using Sites = std::map<std::string, CallSite>;

  /// Registers the pair without a fault, which also gives the right result.
  Sites find_sites(const Words& prefix) {
    const ScratchFolder logs;
    EXPECT_TRUE(succeeded(run_with("OPENCL_CALL_LOG=" + (logs / "calls").string(), prefix)));
    right_files_ = files();
    Sites sites;
    const Words calls = lines_of(contents_of(logs / "calls"));
    for (std::size_t call = 0; call < calls.size(); ++call) {
      sites[calls[call]] = {calls[call].substr(0, calls[call].find(' ')), call};
    }
    return sites;
  }

  /// Expects a refusal or the right result, and tells whether it was a refusal.
  bool ends_in_refusal(const std::string& fault, const CallSite& site, const Words& prefix = {}) {
    const std::string setting = fault + "=" + std::to_string(site.last_call);
    SCOPED_TRACE(setting + ", " + site.function);
    remove(folder / "field.nii");
    const Files before = files();
    const Outcome outcome = run_with(setting, prefix);
    if (outcome.status == 0) {
      EXPECT_TRUE(files() == right_files_) << "a wrong result";
      return false;
    }
    EXPECT_TRUE(refused(outcome, before, 4, {}));
    return true;
  }

 private:
  Outcome run_with(const std::string& setting, const Words& prefix) const {
    return voxflow(registration(), Words{"LD_PRELOAD=" OPENCL_FAULTS_LIBRARY, setting} + prefix);
  }

  Files right_files_;
};

TEST_F(DeviceFault, CanBeInjectedIntoEveryFunctionThatTheProgramUses) {
  const std::set<std::string> used = opencl_symbols(VOXFLOW_PROGRAM, "--undefined-only");
  EXPECT_THAT(used, testing::Contains("clEnqueueNDRangeKernel"));
  EXPECT_THAT(opencl_symbols(OPENCL_FAULTS_LIBRARY, "--defined-only"), testing::IsSupersetOf(used));
}

TEST_F(DeviceFault, AtAnyCallSiteGivesNoWrongResult) {
  const ScratchFolder cache;
  const std::vector<std::filesystem::path> kernels = fill_cache(cache.path());
  const Words prefix{cache_at(cache.path())};
  std::set<std::string> fatal;
  const Sites cached_sites = find_sites(prefix);
  const auto is_covered = [&](const CallSite& site) { return !is_full_run() && fatal.contains(site.function); };
  for (const auto& [place, site] : cached_sites) {
    if (is_covered(site)) continue;
    if (ends_in_refusal("OPENCL_FAIL_CALL", site, prefix)) fatal.insert(site.function);
  }
  // One kernel that is not in the cache reaches the calls that compile.
  remove(kernels.front());
  for (const auto& [place, site] : find_sites(prefix)) {
    if (cached_sites.contains(place) || is_covered(site)) continue;
    remove(kernels.front());
    if (ends_in_refusal("OPENCL_FAIL_CALL", site, prefix)) fatal.insert(site.function);
  }
  EXPECT_THAT(fatal,
              testing::IsSupersetOf({"clCreateContext", "clCreateProgramWithSource", "clBuildProgram", "clCreateBuffer",
                                     "clSetKernelArg", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clFinish"}));
}

TEST_F(DeviceFault, ThatIsSilentFailsTheSelfTestOfEachCommand) {
  ASSERT_TRUE(succeeded(voxflow(registration())));
  const Words output{"-o", "out.nii"};
  for (const auto& [kernel, arguments] : std::vector<std::pair<std::string, Words>>{
           {"compose", registration()},
           {"compose", {"bench", "--size", "32"}},
           {"resample", Words{"apply", "field.nii", "moving.nii"} + output},
           {"pick", Words{"apply", "field.nii", "moving.nii", "--interpolation", "nearest"} + output},
           {"resample", Words{"compose", "field.nii"} + output},
           {"invert", Words{"invert", "field.nii"} + output},
           {"jacobian", Words{"jacobian", "field.nii"} + output},
           {"strain", {"strain", "field.nii", "--magnitude", "out.nii"}},
           {"jacobian", Words{"apply", "field.nii", "moving.nii", "--preserve-mass"} + output},
           {"jacobian", {"evaluate", "field.nii"}},
           {"resample", Words{"average", "fixed.nii", "moving.nii", "--reference", "fixed.nii"} + output}}) {
    EXPECT_TRUE(refuses(arguments, 4, {"computes wrongly"},
                        {"LD_PRELOAD=" OPENCL_FAULTS_LIBRARY, "OPENCL_IDLE_KERNEL=" + kernel}))
        << arguments[0];
  }
}

TEST_F(DeviceFault, AfterACommandWasQueuedIsNoticed) {
  // NVIDIA's driver tells through every later call, so the program does not watch its events.
  if (report_of({}).at("device").at("platform").get<std::string>().starts_with("NVIDIA")) GTEST_SKIP();
  std::set<std::string> lost;
  for (const auto& [place, site] : find_sites({})) {
    if (!site.function.starts_with("clEnqueue")) continue;
    EXPECT_TRUE(ends_in_refusal("OPENCL_LOSE_CALL", site)) << place;
    lost.insert(site.function);
  }
  EXPECT_THAT(lost, testing::IsSupersetOf({"clEnqueueNDRangeKernel", "clEnqueueFillBuffer", "clEnqueueReadBuffer"}));
}

}  // namespace
}  // namespace voxflow
