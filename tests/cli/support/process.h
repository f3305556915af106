#pragma once

#include <sys/types.h>

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "os/descriptor.h"

namespace voxflow {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

struct Outcome {
  int status = 0;  ///< The exit code, or minus the number of the signal that ended the process.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A running program whose output is kept. It is killed if nobody waits for it.
class Process {
 public:
  /// `terminal`, if given, takes the place of stderr.
  explicit Process(const Words& command, std::optional<int> terminal = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  Outcome wait();

 private:
  Descriptor out_;
  Descriptor err_;
  pid_t id_ = 0;
};

}  // namespace voxflow
