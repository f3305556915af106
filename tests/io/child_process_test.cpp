#include "io/files/child_process.h"

#include <gmock/gmock.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "os/bytes.h"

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

TEST(ChildProcess, ATaskMayLiveOnAnotherThreadsStackAndStartThreads) {
  std::thread([] {
    const volatile int on_stack = 42;
    const auto replies = run_in_children(16, [&](std::size_t) {
      // Enough to take over the stack of each thread that the fork left behind.
      std::vector<std::thread> threads(8);
      for (std::thread& thread : threads) thread = std::thread([] { explicit_bzero(alloca(1 << 16), 1 << 16); });
      for (std::thread& thread : threads) thread.join();
      return std::to_string(on_stack);
    });
    for (const ChildReply& reply : replies) EXPECT_EQ(reply.text, "42");
  }).join();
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
