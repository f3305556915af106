#pragma once

#include "report/run_report.h"
#include "report/slices.h"

namespace voxflow {

/// The verdict with its reasons, and the middle slice of each stack in the report's views, which all keep the aspect
/// ratio.
Picture draw_preview(const RunReport& report, const std::vector<SliceStack>& stacks);

}  // namespace voxflow
