#pragma once
// Which files are a series' in a folder without the list of `OwnFiles`.

#include "file_jobs/own_files.h"

namespace voxflow {

/// A series' table, and those of `candidates` that the same run wrote.
FileNames unlisted_series_outputs(const std::filesystem::path& table, const FileNames& candidates);

}  // namespace voxflow
