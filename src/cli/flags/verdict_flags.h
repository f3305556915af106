#pragma once

#include <stdexcept>

#include "cli/flags/flags.h"
#include "report/verdict.h"

namespace voxflow {

/// The outputs are written, but their verdict is worse than --require allows.
struct UnmetRequirement : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Flag require_flag();

/// The worst grade that may end with exit code 0.
Grade required_grade(const Arguments& arguments);

/// Throws an UnmetRequirement if `worst` is worse than `required`.
void enforce(Grade required, Grade worst);

/// On stderr. A good one is left out if `is_quiet`.
void print_verdict(const Verdict& verdict, bool is_quiet);

}  // namespace voxflow
