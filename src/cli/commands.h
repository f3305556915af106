#pragma once

#include "cli/flags.h"

namespace voxflow {

struct Command {
  std::string name;
  std::string purpose;
  Syntax syntax;
  void (*run)(const Arguments&);
};

Command register_command();
Command devices_command();
Command tune_command();
Command bench_command();

}  // namespace voxflow
