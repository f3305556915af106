#pragma once

#include "cli/flags/flags.h"

namespace voxflow {

struct Command {
  std::string name;
  std::string purpose;
  Syntax syntax;
  void (*run)(const Arguments&);
};

Command register_command();
Command apply_command();
Command points_command();
Command invert_command();
Command compose_command();
Command average_command();
Command convert_command();
Command jacobian_command();
Command strain_command();
Command stats_command();
Command evaluate_command();
Command series_command();
Command batch_command();
Command template_command();
Command devices_command();
Command tune_command();
Command bench_command();

}  // namespace voxflow
