#include "os/helper_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "os/memory_limits.h"
#include "os/process.h"

// A helper's standard output is a socket. A message on it is two sizes, then values as CBOR, then an array. The helper
// starts with an empty one, and replies to each [task, request, seconds] with [error or null, values].

namespace voxflow {
namespace {

using nlohmann::json;

constexpr std::string_view helper_argument = "--helper-of-" VOXFLOW_VERSION;

/// As the program started. A driver that starts on another thread sets variables, and that frees `environ`.
const std::vector<std::string> first_environment = [] {
  std::vector<std::string> entries;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}();

std::filesystem::path& helper_program() {
  static std::filesystem::path program;
  return program;
}

void send_message(const Descriptor& socket, const json& values, ByteSpan array = {}) {
  const std::vector<std::uint8_t> encoded = json::to_cbor(values);
  const std::array sizes{encoded.size(), array.size()};
  for (const ByteSpan part : {ByteSpan(std::as_bytes(std::span(sizes))), std::as_bytes(std::span(encoded)), array})
    socket.send(part);
}

/// The values and the size of the array that follows. Throws a system_error if the other process is gone.
std::pair<json, std::size_t> receive_message(const Descriptor& socket) {
  std::array<std::size_t, 2> sizes{};
  socket.receive(std::as_writable_bytes(std::span(sizes)));
  std::vector<std::uint8_t> encoded(sizes[0]);
  socket.receive(std::as_writable_bytes(std::span(encoded)));
  return {json::from_cbor(encoded), sizes[1]};
}

HelperAnswer answer_to(const json& call, const HelperTasks& tasks) {
  // SIGPROF ends the process. It counts processor time, so a slow disk or a busy machine does no harm.
  const itimerval limit{{}, {call[2].get<long>(), 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
  try {
    const HelperAnswer answer = tasks.at(call[0])(call[1]);
    return {json::array({nullptr, answer.values}), answer.array};
  } catch (const std::bad_alloc&) {
    return {json::array({"there is not enough memory to hold it"})};
  } catch (const std::exception& error) {
    return {json::array({error.what()})};
  }
}

void set_soft_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = value;
  setrlimit(resource, &limit);
}

}  // namespace

void set_helper_program(std::filesystem::path program) { helper_program() = std::move(program); }

void serve_if_helper(int count, char** words, const HelperTasks& tasks) {
  if (count != 2 || words[1] != helper_argument) return set_helper_program("/proc/self/exe");
  try {
    const Descriptor socket(dup(STDOUT_FILENO), "no socket");
    dup2(STDERR_FILENO, STDOUT_FILENO);  // What a library prints must not reach the socket.
    set_soft_limit(RLIMIT_CORE, 0);
    // The caller may have ignored or blocked the timer's signal.
    std::signal(SIGPROF, SIG_DFL);
    const sigset_t none{};
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    send_message(socket, nullptr);
    while (true) {
      const HelperAnswer answer = answer_to(receive_message(socket).first, tasks);
      send_message(socket, answer.values, answer.array.span());
    }
  } catch (const std::exception&) {
    _exit(0);  // The caller has ended.
  }
}

HelperProcess::HelperProcess() {
  const std::string failure = "no helper process can be started to read it (" + helper_program().string() + ")";
  std::array ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_.emplace(ends[0], failure.c_str());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const std::array<const char*, 3> words{program_name(), helper_argument.data(), nullptr};
  std::vector<char*> environment;
  environment.reserve(first_environment.size() + 1);
  for (const std::string& entry : first_environment) environment.push_back(const_cast<char*>(entry.c_str()));
  environment.push_back(nullptr);
  const int error = posix_spawn(&id_, helper_program().c_str(), &actions, nullptr, const_cast<char**>(words.data()),
                                environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) throw std::system_error(error, std::generic_category(), failure);
  try {
    receive_message(*socket_);
  } catch (const std::exception&) {
    end();
    throw std::runtime_error(failure + ": it ended at once, or is not voxflow " VOXFLOW_VERSION);
  }
}

json HelperProcess::exchange(const json& call, const std::function<std::span<std::byte>(std::size_t)>& room) {
  try {
    send_message(socket_.value(), call);
    const auto [reply, array_bytes] = receive_message(socket_.value());
    if (reply.at(0).is_string()) throw std::runtime_error(reply[0].get<std::string>());
    socket_.value().receive(room(array_bytes));
    return reply.at(1);
  } catch (const std::system_error&) {
    const int signal = end();
    if (const std::optional<MemoryLimit> limit = ulimit_on_memory(); limit && signal != SIGPROF)
      throw std::runtime_error(std::string("the library that decodes it crashed: ") + limit->name +
                               " allows too little memory, or the file is damaged");
    throw std::runtime_error(signal == SIGPROF   ? "is damaged: the library that decodes it does not come to an end"
                             : signal == SIGKILL ? "the process that decodes it was killed, perhaps for lack of memory"
                                                 : "is damaged: the library that decodes it crashed");
  }
}

int HelperProcess::end() {
  if (id_ == 0) return 0;
  kill(id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

MemoryAllowance::MemoryAllowance(std::size_t bytes) : earlier_(address_space_limit()) {
  if (std::size_t pages = 0; std::ifstream("/proc/self/statm") >> pages)
    set_soft_limit(RLIMIT_AS, std::min(earlier_, pages * getpagesize() + bytes));
}

MemoryAllowance::~MemoryAllowance() { set_soft_limit(RLIMIT_AS, earlier_); }

}  // namespace voxflow
