#include <algorithm>
#include <sstream>

#include "cli/support/command_fixture.h"
#include "core/version.h"

namespace voxflow {
namespace {

using Help = CommandTest;

TEST_F(Help, NamesCommandsThatEachHaveTheirOwn) {
  const Outcome overview = voxflow({"--help"});
  ASSERT_TRUE(succeeded(overview));
  EXPECT_THAT(overview.out,
              testing::HasSubstr("0 done, 2 usage, 3 input or output, 4 device, 5 verdict not met, 1 anything else"));
  Words names;
  std::istringstream lines(overview.out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ")) names.push_back(line.substr(2, line.find(' ', 2) - 2));
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"register", "devices"}));
  for (const std::string& name : names) {
    const Outcome help = voxflow({name, "--help"});
    EXPECT_TRUE(succeeded(help));
    EXPECT_THAT(help.out, testing::StartsWith("Usage: voxflow " + name));
    EXPECT_EQ(help.err, "");
  }
}

TEST_F(Help, PutsExamplesAndEverydayOptionsFirst) {
  EXPECT_THAT(voxflow({"register", "-h"}).out,
              testing::ContainsRegex("Examples:\n  voxflow register .*Everyday options.*--warped.*"
                                     "Solver options.*--lambda.*Device options.*--max-memory"));
}

TEST_F(Help, HasAFlagForEachOptionInTheReport) {
  const std::string help = voxflow({"register", "--help"}).out;
  const nlohmann::json options = report_of({}).at("options");
  ASSERT_GT(options.size(), 10);
  for (const auto& option : options.items()) {
    std::string flag = "  --" + option.key() + " ";
    std::ranges::replace(flag, '_', '-');
    EXPECT_THAT(help, testing::HasSubstr(flag));
  }
}

TEST_F(Help, GivesTheVersion) { EXPECT_EQ(voxflow({"--version"}).out, "voxflow " + std::string(version()) + "\n"); }

}  // namespace
}  // namespace voxflow
