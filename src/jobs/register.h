#pragma once

#include "core/chain.h"
#include "report/run_report.h"
#include "solver/options/settings.h"
#include "solver/registration.h"

namespace voxflow {

/// What errors call the inputs of a pair. Each array has the fixed side's name first.
struct PairNames {
  std::vector<std::array<std::string, 2>> channels;
  std::array<std::string, 2> masks{};
  std::string init = "init";
};

/// Runs `work`, and starts each DataError from the solver with the name of the input at fault.
void naming_inputs(const PairNames& names, const std::function<void()>& work);

struct ReportedRegistration {
  Registration registration;
  RunReport report;  ///< With the warnings, but without files.
};

ReportedRegistration register_and_report(Device& device, const Pair& pair, const PairNames& names,
                                         const Settings& settings, const Wanted& wanted, const Observer& observer);

/// Of a matrix or a field.
decltype(Pair::start) as_start(Transform transform);

}  // namespace voxflow
