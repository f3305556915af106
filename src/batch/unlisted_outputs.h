#pragma once
// Which files are voxflow's in a batch's folder without the list of `OwnFiles`: one from an earlier release, or a copy
// that left out the hidden files.

#include "file_jobs/own_files.h"
#include "report/batch_results.h"

namespace voxflow {

/// A batch's page, and its table unless that holds something which neither the page nor `recorded` does.
FileNames unlisted_batch_results(const std::filesystem::path& folder, const std::function<BatchResults()>& recorded);

/// The outputs of a row that have the size and time in its record.
FileNames recorded_row_outputs(const std::filesystem::path& folder, const RowRecord& record);

// These are most likely voxflow's, but nothing shows that they were not edited.

/// The outputs of a row that have the size in its record, if none has its time, as in a copy of the folder.
FileNames copied_row_outputs(const std::filesystem::path& folder, const RowRecord& record);

/// The outputs that a row's report names, for a run that was killed before it left a record.
FileNames reported_row_outputs(const std::filesystem::path& report);

}  // namespace voxflow
