#include "os/helper_process.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <future>
#include <numeric>

#include "support/scratch_folder.h"

namespace voxflow {
namespace {

using nlohmann::json;
using testing::HasSubstr;

HelperAnswer count_up(const json& request) {
  const std::size_t count = request;
  const Bytes numbers(count * sizeof(int));
  const std::span values(reinterpret_cast<int*>(numbers.data()), count);
  std::iota(values.begin(), values.end(), 0);
  return {count, numbers};
}

HelperAnswer print_and_echo(const json& request) {
  std::puts("noise");
  std::fflush(stdout);
  return {request};
}

HelperAnswer loop_for_ever(const json& /*request*/) {
  for (volatile bool goes_on = true; goes_on;) continue;
  return {};
}

HelperAnswer take_memory(const json& request) {
  const MemoryAllowance allowance(64 << 20);
  return {Bytes(request.get<std::size_t>()).size()};
}

HelperTasks test_tasks() {
  return {{"count", count_up},
          {"echo", print_and_echo},
          {"loop", loop_for_ever},
          {"allocate", take_memory},
          {"id", [](const json&) { return HelperAnswer{getpid()}; }},
          {"raise", [](const json& signal) { return HelperAnswer{std::raise(signal.get<int>())}; }},
          {"throw", [](const json&) -> HelperAnswer { throw std::runtime_error("thrown"); }}};
}

template <typename Matcher>
auto fails_with(const Matcher& message) {
  return testing::ThrowsMessage<std::runtime_error>(message);
}

TEST(HelperProcess, ValuesAndArraysComeBack) {
  HelperProcess helper;
  const json request{"a name that is not UTF-8: \xff", 0.1, nullptr};
  EXPECT_EQ(helper.ask("echo", request, 5).first, request);
  for (const int count : {0, 1, 3'000'000}) {
    std::vector<int> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    const auto [values, array] = helper.ask<int>("count", count, 5);
    EXPECT_EQ(values, count);
    EXPECT_TRUE(array == expected);
  }
}

TEST(HelperProcess, ServesOnAfterAnExceptionOrALackOfMemory) {
  HelperProcess helper;
  EXPECT_THAT([&] { helper.ask("throw", {}, 5); }, fails_with(testing::StrEq("thrown")));
  EXPECT_THAT([&] { helper.ask("allocate", 128 << 20, 5); }, fails_with(HasSubstr("not enough memory")));
  EXPECT_EQ(helper.ask("allocate", 16 << 20, 5).first, 16 << 20);
}

TEST(HelperProcess, ACrashIsAnError) {
  for (const int signal : {SIGABRT, SIGSEGV})
    EXPECT_THAT([&] { HelperProcess().ask("raise", signal, 5); }, fails_with(HasSubstr("crashed")));
  EXPECT_THAT([] { HelperProcess().ask("raise", SIGKILL, 5); }, fails_with(HasSubstr("was killed")));
}

TEST(HelperProcess, AnEndlessLoopIsAnErrorEvenIfTheCallerIgnoresTheTimer) {
  const auto earlier = std::signal(SIGPROF, SIG_IGN);
  EXPECT_THAT([] { HelperProcess().ask("loop", {}, 1); }, fails_with(HasSubstr("does not come to an end")));
  std::signal(SIGPROF, earlier);
}

TEST(HelperProcess, AskingOneThatHasDiedRaisesNoSignal) {
  HelperProcess helper;
  const pid_t id = helper.ask("id", {}, 5).first;
  kill(id, SIGKILL);
  siginfo_t status{};
  waitid(P_PID, id, &status, WEXITED | WNOWAIT);
  EXPECT_THAT([&] { helper.ask("echo", 1, 5); }, fails_with(HasSubstr("was killed")));
}

TEST(HelperProcess, ManyThreadsMayStartOneAndNoneIsLeft) {
  std::vector<std::future<json>> answers(8);
  for (std::size_t at = 0; at < answers.size(); ++at)
    answers[at] = std::async(std::launch::async, [at] { return HelperProcess().ask("echo", at, 5).first; });
  for (std::size_t at = 0; at < answers.size(); ++at) EXPECT_EQ(answers[at].get(), at);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(HelperProcess, AProgramThatIsNoHelperIsNamed) {
  for (const char* program : {"/bin/true", "/no/such/program"}) {
    set_helper_program(program);
    EXPECT_THAT([] { HelperProcess(); }, fails_with(AllOf(HasSubstr("no helper process"), HasSubstr(program))));
  }
  set_helper_program("/proc/self/exe");
}

constexpr const char* replace_argument = "--replace-own-file";

int replace_own_file_and_ask(const std::filesystem::path& own_file) {
  std::filesystem::remove(own_file);
  std::ofstream(own_file) << "another version";
  return HelperProcess().ask("echo", 42, 5).first;
}

TEST(HelperProcess, StartsAfterTheProgramsFileWasReplaced) {
  const ScratchFolder folder;
  std::filesystem::copy_file("/proc/self/exe", folder / "program");
  const std::string command = "'" + (folder / "program").string() + "' " + replace_argument;
  EXPECT_EQ(WEXITSTATUS(std::system(command.c_str())), 42);
}

}  // namespace
}  // namespace voxflow

// NOLINTNEXTLINE(bugprone-exception-escape): a crash fails the test that started this.
int main(int count, char** words) {
  using namespace voxflow;
  serve_if_helper(count, words, test_tasks());
  if (count == 2 && std::string_view(words[1]) == replace_argument) return replace_own_file_and_ask(words[0]);
  testing::InitGoogleMock(&count, words);
  return RUN_ALL_TESTS();
}
