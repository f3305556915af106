#include "cli/support/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

namespace voxflow {
namespace {

Descriptor memory_file() { return {memfd_create("output", MFD_CLOEXEC), "no memory file"}; }

std::string written_to(const Descriptor& file) {
  std::string text(lseek(file.number(), 0, SEEK_END), '\0');
  text.resize(pread(file.number(), text.data(), text.size(), 0));
  return text;
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\nstdout: " << outcome.out << "\nstderr: " << outcome.err;
}

Process::Process(const Words& command, std::optional<int> terminal) : out_(memory_file()), err_(memory_file()) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out_.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, terminal.value_or(err_.number()), STDERR_FILENO);
  const int error = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  if (waitpid(std::exchange(id_, 0), &status, 0) < 0) throw std::system_error(errno, std::generic_category());
  return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), written_to(out_), written_to(err_)};
}

}  // namespace voxflow
