#pragma once

#include "report/run_report.h"
#include "report/slices.h"

namespace voxflow {

/// One page that needs no other file. `command` holds the words that started the run, if there are any.
std::string to_html(const RunReport& report, const std::vector<SliceStack>& stacks,
                    const std::vector<std::string>& command);

}  // namespace voxflow
