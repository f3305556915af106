#include "os/staged_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <random>

#include "os/descriptor.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};

// Never destroyed, because a signal may arrive during exit.
std::list<fs::path>& staged_paths = *new std::list<fs::path>;
std::atomic_flag staged_paths_busy;

sigset_t ending_signal_set() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : ending_signals) sigaddset(&set, signal);
  return set;
}

void wait_for_staged_paths() {
  while (staged_paths_busy.test_and_set()) sched_yield();
}

/// Keeps the handler out, on any thread. Nothing may allocate under it: the handler may have interrupted malloc.
class HandlerLock {
 public:
  HandlerLock() {
    const sigset_t blocked = ending_signal_set();
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
    wait_for_staged_paths();
  }
  ~HandlerLock() {
    staged_paths_busy.clear();
    pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
  }

 private:
  sigset_t previous_{};
};

void remove_staged_files_and_die(int signal) {
  remove_staged_files_for_good();
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  // The first process of a container does not die by its own signal.
  _exit(128 + signal);
}

}  // namespace

StagedFile::StagedFile(fs::path target) : target_(std::move(target)) {
  // Random, since processes on other machines may write to the same folder.
  std::random_device random;
  std::list<fs::path> entry{target_.parent_path() / fmt::format(".voxflow-{:08x}{:08x}.part", random(), random())};
  entry_ = entry.begin();
  int created = -1;
  {
    const HandlerLock lock;
    created = open(entry_->c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (created >= 0) staged_paths.splice(staged_paths.end(), entry);
  }
  const Descriptor file(created, "its folder cannot be written");
  // A private file stays private when it is replaced. Some file systems have no permissions to keep.
  std::error_code ignored;
  if (const fs::file_status earlier = fs::status(target_, ignored); fs::exists(earlier)) {
    fs::permissions(path(), earlier.permissions() | fs::perms::owner_write, ignored);
  }
}

StagedFile::~StagedFile() {
  std::list<fs::path> entry;
  const HandlerLock lock;
  if (!published_) unlink(entry_->c_str());
  entry.splice(entry.end(), staged_paths, entry_);
}

bool StagedFile::is_staged_name(std::string_view name) {
  constexpr std::string_view start = ".voxflow-";
  constexpr std::size_t digits_end = start.size() + 16;
  return name.starts_with(start) && name.find_first_not_of("0123456789abcdef", start.size()) == digits_end &&
         name.substr(digits_end) == ".part";
}

std::size_t StagedFile::publish(const std::vector<StagedFile*>& files) {
  const HandlerLock lock;
  std::size_t renamed = 0;
  for (StagedFile* file : files) {
    if (std::rename(file->path().c_str(), file->target_.c_str()) != 0) break;
    file->published_ = true;
    ++renamed;
  }
  return renamed;
}

void remove_staged_files_for_good() {
  wait_for_staged_paths();
  for (const fs::path& path : staged_paths) unlink(path.c_str());
}

void remove_staged_files_on_signal() {
  struct sigaction action {};
  action.sa_handler = remove_staged_files_and_die;
  action.sa_mask = ending_signal_set();
  for (const int signal : ending_signals) {
    struct sigaction earlier {};
    sigaction(signal, nullptr, &earlier);
    if (earlier.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace voxflow
