#pragma once
// Which files are voxflow's in a folder without the list of `OwnFiles`: one from an earlier release, or a copy that
// left out the hidden files.

#include "report/batch_record.h"
#include "study/own_files.h"

namespace voxflow {

/// A batch's page, and its table unless that holds something which the page does not.
FileNames unlisted_batch_results(const std::filesystem::path& folder);

/// The outputs of a row that are as its record says.
FileNames recorded_row_outputs(const std::filesystem::path& folder, const RowRecord& record);

/// The outputs that a row's report names, for a run that was killed before it left a record.
FileNames reported_row_outputs(const std::filesystem::path& report);

/// A series' table, and those of `candidates` that appeared together with it.
FileNames unlisted_series_outputs(const std::filesystem::path& table, const FileNames& candidates);

}  // namespace voxflow
