#include "io/child_process.h"

#include <gmock/gmock.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "io/bytes.h"

namespace voxflow {
namespace {

TEST(ChildProcess, RepliesAndSharedMemoryComeBack) {
  const Bytes shared = Bytes::shared(5);
  const auto reply_of = [](std::size_t index) { return std::string(index * 100'000, 'x'); };
  const auto replies = run_in_children(shared.size(), [&](std::size_t index) {
    shared.span()[index] = static_cast<std::byte>('a' + index);
    return reply_of(index);
  });
  EXPECT_EQ(shared.text(), "abcde");
  for (std::size_t index = 0; index < shared.size(); ++index) EXPECT_EQ(replies[index].get(), reply_of(index));
}

TEST(ChildProcess, AnExceptionOrACrashBelongsToItsTask) {
  for (const int signal : {SIGABRT, SIGSEGV, SIGKILL}) {
    const auto replies = run_in_children(3, [&](std::size_t index) {
      if (index == 1) throw std::runtime_error("thrown");
      if (index == 2) std::raise(signal);
      return std::string("done");
    });
    EXPECT_EQ(replies[0].get(), "done");
    EXPECT_THAT([&] { replies[1].get(); }, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("thrown")));
    EXPECT_THAT([&] { replies[2].get(); }, testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("crashed")));
  }
}

TEST(ChildProcess, OneThatDiesAtItsStartIsReplaced) {
  static std::atomic<int> forks = 0;
  const auto count_fork = [] { ++forks; };
  const auto end_first_child = [] {
    if (forks == 1) _exit(1);
  };
  pthread_atfork(count_fork, nullptr, end_first_child);
  const int earlier = forks;
  EXPECT_EQ(run_in_children(1, [](std::size_t) { return std::string("done"); })[0].get(), "done");
  EXPECT_GE(forks, earlier + 2);
}

}  // namespace
}  // namespace voxflow
