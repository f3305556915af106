#include "io/files/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <list>
#include <locale>
#include <optional>
#include <thread>

#include "core/parallel.h"
#include "io/files/file_fault.h"
#include "os/descriptor.h"
#include "os/process.h"

namespace voxflow {
namespace {

using ChildTask = std::function<std::string(std::size_t)>;

/// The tasks of one child.
struct Share {
  std::size_t first;
  std::size_t end;
};

/// The child dies with its parent, runs none of its handlers, and crashes without a word or a core file.
void detach_from_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 1; number < NSIG; ++number) {
    if (std::signal(number, SIG_DFL) == SIG_IGN && number != SIGALRM) std::signal(number, SIG_IGN);
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

/// A lock that another thread held at the fork, as one that loads an OpenCL driver often does, stays locked for ever.
/// This takes those that fork does not reset, and dies if one is stuck. Any that is free now stays free.
void die_if_runtime_is_locked() {
  alarm(2);
  std::atexit([] {});
  std::locale::global(std::locale::classic());
  std::thread([] {}).join();
  try {
    throw std::exception();
  } catch (const std::exception&) {
    alarm(0);
  }
}

ChildReply reply_to(const ChildTask& task, std::size_t index) {
  try {
    return {false, task(index)};
  } catch (const std::bad_alloc&) {
    return {true, "there is not enough memory to hold it"};
  } catch (const std::exception& error) {
    return {true, error.what()};
  }
}

void send_reply(const Descriptor& pipe, const ChildReply& reply) {
  const std::array<std::size_t, 2> head{reply.failed, reply.text.size()};
  pipe.write(std::as_bytes(std::span(head)));
  pipe.write(std::as_bytes(std::span(reply.text)));
}

bool receive_reply(const Descriptor& pipe, ChildReply& reply) {
  std::array<std::size_t, 2> head{};
  if (!pipe.read(std::as_writable_bytes(std::span(head)))) return false;
  std::string text(head[1], '\0');
  if (!pipe.read(std::as_writable_bytes(std::span(text)))) return false;
  reply = {head[0] != 0, std::move(text)};
  return true;
}

[[noreturn]] void serve(const Descriptor& pipe, Share share, const ChildTask& task) {
  try {
    detach_from_parent();
    die_if_runtime_is_locked();
    send_reply(pipe, {false, "ready"});
    for (std::size_t index = share.first; index < share.end; ++index) send_reply(pipe, reply_to(task, index));
  } catch (...) {
    _exit(1);  // Nothing may unwind into the parent's frames.
  }
  _exit(0);
}

class Child {
 public:
  Child(Share share, const ChildTask& task) : share_(share) {
    constexpr const char* failure = "no process can be started to read it";
    std::array ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno(failure);
    from_child_.emplace(ends[0], failure);
    const Descriptor to_parent(ends[1], failure);
    id_ = fork();
    if (id_ < 0) throw_errno(failure);
    if (id_ == 0) serve(to_parent, share, task);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    // After an exception, it could wait for ever for its replies to be read.
    if (!is_drained_) kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  /// False if the child died before its first task.
  bool collect(std::vector<ChildReply>& replies) {
    ChildReply ready;
    const bool has_started = receive_reply(*from_child_, ready);
    while (has_started && share_.first < share_.end && receive_reply(*from_child_, replies[share_.first]))
      ++share_.first;
    is_drained_ = true;
    return has_started;
  }

 private:
  Share share_;
  std::optional<Descriptor> from_child_;
  pid_t id_ = 0;
  bool is_drained_ = false;
};

}  // namespace

const std::string& ChildReply::get() const {
  if (failed) throw FileFault("{}", text);
  return text;
}

std::vector<ChildReply> run_in_children(std::size_t count, const ChildTask& task) {
  constexpr int max_children = 16;
  constexpr int max_attempts = 5;
  const std::size_t children = std::min<std::size_t>(count, std::min(usable_cores(), max_children));
  std::vector<ChildReply> replies(count);
  std::vector<Share> shares(children);
  for (std::size_t child = 0; child < children; ++child)
    shares[child] = {count * child / children, count * (child + 1) / children};
  for (int attempt = 0; !shares.empty(); ++attempt) {
    if (attempt == max_attempts) throw FileFault("the process that should read it does not start");
    // All fork from this thread: a child reuses the stacks of the others, and the task lives on this one's.
    std::list<Child> running;
    for (const Share& share : shares) running.emplace_back(share, task);
    std::vector<Share> unstarted;
    for (auto child = running.begin(); const Share& share : shares) {
      if (!child++->collect(replies)) unstarted.push_back(share);
    }
    shares = unstarted;
  }
  return replies;
}

MemoryAllowance::MemoryAllowance(std::size_t bytes) {
  getrlimit(RLIMIT_AS, &earlier_);
  std::size_t pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> pages)) return;
  const rlimit cap{std::min<rlim_t>(earlier_.rlim_cur, pages * getpagesize() + bytes), earlier_.rlim_max};
  setrlimit(RLIMIT_AS, &cap);
}

MemoryAllowance::~MemoryAllowance() { setrlimit(RLIMIT_AS, &earlier_); }

}  // namespace voxflow
