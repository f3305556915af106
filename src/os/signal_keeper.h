#pragma once

#include <array>
#include <csignal>

namespace voxflow {

/// Gives the host program back the signals that the driver took meanwhile. PoCL and its compiler, LLVM, install
/// handlers for a dozen, and swallow some, such as the SIGUSR1 by which schedulers announce the end of a job.
class SignalKeeper {
 public:
  SignalKeeper();
  SignalKeeper(const SignalKeeper&) = delete;
  SignalKeeper& operator=(const SignalKeeper&) = delete;
  ~SignalKeeper() { restore(); }

  void restore() const;

 private:
  std::array<struct sigaction, NSIG> earlier_{};
};

}  // namespace voxflow
