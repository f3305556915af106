// Runs probe/probe.cpp on Oclgrind's simulated device.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>
#include <sstream>

#include "support/configurations.h"
#include "support/full_run.h"
#include "support/messages.h"
#include "support/phantom.h"
#include "support/scratch_folder.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

/// The files under cl/, less those that a registration does not launch under this schedule.
std::set<std::string> kernels_to_launch(const Configuration& configuration) {
  std::set<std::string> names;
  for (const auto& file : std::filesystem::recursive_directory_iterator(KERNEL_FOLDER)) {
    if (file.path().extension() == ".cl" && file.path().parent_path().filename() != "include")
      names.insert(file.path().stem());
  }
  const auto exempt = [&](std::initializer_list<const char*> kernels) {
    for (const char* kernel : kernels) names.erase(kernel);
  };
  exempt({"copy"});  // Only the measurement of bandwidth uses it.
  if (configuration.options.schedule != Schedule::Fused) {
    exempt({"iterate", "linearise_march", "features_march"});
    if (configuration.options.schedule != Schedule::Tiles) exempt({"blur_march"});
  }
  return names;
}

constexpr std::string_view checks = "--data-races --uniform-writes --check-api --max-errors 3";

struct Outcome {
  int status = 0;
  std::string errors;
  std::string log;  ///< What Oclgrind found; its exit status does not tell.
  int levels = 0;
  std::set<std::string> launched;
  std::size_t most_items = 0;
  std::size_t most_local_bytes = 0;
  int adjusted_kernels = 0;
  Field field;
};

std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

void read_report(std::istream&& report, Outcome& outcome) {
  const auto next = [&] {
    std::string word;
    report >> word;
    return word;
  };
  std::array<std::vector<float>, 3> vectors;
  for (std::string key; report >> key;) {
    if (key == "levels") outcome.levels = std::stoi(next());
    if (key == "launched") outcome.launched.insert(next());
    if (key == "built") {
      outcome.most_items = std::max(outcome.most_items, std::stoul(next()));
      outcome.most_local_bytes = std::max(outcome.most_local_bytes, std::stoul(next()));
      outcome.adjusted_kernels += std::stoi(next());
    }
    if (key == "vector") {
      for (std::vector<float>& component : vectors) component.push_back(std::stof(next()));
    }
  }
  if (!vectors[0].empty()) outcome.field = field_from({{static_cast<int>(vectors[0].size()), 1, 1}}, vectors);
}

/// On the real device if there are no options for Oclgrind.
Outcome run_probe(std::string_view arguments, std::optional<std::string_view> oclgrind = {}) {
  const ScratchFolder folder;
  const auto file = [&](const char* name) { return (folder / name).string(); };
  // Oclgrind is preloaded, and AddressSanitizer would refuse to come second.
  const std::string wrapper =
      oclgrind ? fmt::format("ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 oclgrind --log '{}' {}", file("log"),
                             *oclgrind)
               : "";
  Outcome outcome;
  outcome.status = std::system(
      fmt::format("{} '{}' {} >'{}' 2>'{}'", wrapper, PROBE, arguments, file("report"), file("errors")).c_str());
  outcome.errors = contents_of(file("errors"));
  outcome.log = contents_of(file("log"));
  read_report(std::ifstream(file("report")), outcome);
  return outcome;
}

void expect_clean_run_with_the_usual_field(const Outcome& outcome, Format format = Format::Float) {
  static const Outcome usual = run_probe("rows");
  ASSERT_EQ(usual.status, 0) << usual.errors;
  ASSERT_GT(field_error(usual.field, Affine{}).mean, 0.2);
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.log, "");
  EXPECT_EQ(outcome.levels, 2);
  const double difference = field_error(outcome.field, usual.field).greatest;
  testing::Test::RecordProperty("greatest_difference", fmt::format("{:.2g}", difference));
  EXPECT_LT(difference, format == Format::Half ? 5e-3 : 5e-5);
}

TEST(Oclgrind, LogsARace) {
  const Outcome outcome = run_probe("racy", checks);
  EXPECT_PRED2(mentions, outcome.log, "data race") << outcome.errors;
}

TEST(Oclgrind, LogsAnAccessOutOfBounds) {
  const Outcome outcome = run_probe("overrun", checks);
  EXPECT_PRED2(mentions, outcome.log, "Invalid write") << outcome.errors;
}

class UnderOclgrind : public testing::TestWithParam<std::string> {};

TEST_P(UnderOclgrind, EveryKernelIsFreeOfRacesAndStaysInBounds) {
  const Outcome outcome = run_probe(GetParam(), checks);
  expect_clean_run_with_the_usual_field(outcome, configuration(GetParam()).format);
  EXPECT_EQ(outcome.launched, kernels_to_launch(configuration(GetParam())))
      << "make the probe launch each new kernel, or exempt it by name";
}

std::vector<std::string> configuration_names() {
  std::vector<std::string> names;
  for (const Configuration& configuration : configurations()) {
    // GPUs store halves by default, and the tests of small devices check the tiles with floats.
    if (is_full_run() || configuration.format == Format::Half || configuration.options.schedule == Schedule::Rows)
      names.push_back(configuration.name);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(, UnderOclgrind, testing::ValuesIn(configuration_names()),
                         [](const auto& test) { return test.param; });

TEST(SmallDevice, With16KilobytesAnd512WorkItemsGivesTheUsualField) {
  const Outcome outcome = run_probe("tiles", "--local-mem-size 16384 --max-wgsize 512");
  expect_clean_run_with_the_usual_field(outcome);
  EXPECT_GT(outcome.adjusted_kernels, 0);
  EXPECT_LE(outcome.most_local_bytes, 16384);
}

// With the checks, as here the work-groups and the tiles both shrink.
TEST(SmallDevice, With8KilobytesAnd64WorkItemsGivesTheUsualField) {
  const Outcome outcome = run_probe("tiles", fmt::format("--local-mem-size 8192 --max-wgsize 64 {}", checks));
  expect_clean_run_with_the_usual_field(outcome);
  EXPECT_EQ(outcome.most_items, 64);
  EXPECT_LE(outcome.most_local_bytes, 8192);
}

TEST(SmallDevice, WhoseKernelsAllowFewWorkItemsGivesTheUsualField) {
  const Outcome outcome = run_probe("tiles kernel-items 160", "");
  expect_clean_run_with_the_usual_field(outcome);
  EXPECT_EQ(outcome.most_items, 128);
}

TEST(SmallDevice, WhoseCompilerRefusesLargeGroupsGivesTheUsualField) {
  const Outcome outcome = run_probe("direct build-items 8", "");
  expect_clean_run_with_the_usual_field(outcome);
  EXPECT_EQ(outcome.most_items, 8);
}

TEST(SmallDevice, OnWhichNothingFitsGetsAnErrorWithTheFigures) {
  const Outcome outcome = run_probe("rows", "--local-mem-size 1024");
  EXPECT_NE(outcome.status, 0);
  EXPECT_PRED2(mentions, outcome.errors, "the kernel 'histogram' does not fit");
  EXPECT_PRED2(mentions, outcome.errors, "needs 2048 bytes of local memory, and the device's limit is 1024");
}

}  // namespace
}  // namespace voxflow
