#pragma once

#include "cli/flags/flags.h"
#include "file_jobs/derivative_jobs.h"

namespace voxflow {

Flag table_format_flag();
std::optional<TableFormat> table_format_option(const Arguments& arguments);

/// What `jacobian` and `strain` share, after a command's `own` flags.
FlagGroup derivative_flags(std::vector<Flag> own);
DerivativeJob derivative_job(const Arguments& arguments);

}  // namespace voxflow
