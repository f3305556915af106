#pragma once
// What the commands that measure share in reading their files.

#include "field/measure/label_map.h"
#include "io/files/output_file.h"
#include "io/image/read.h"

namespace voxflow {

using FileList = std::vector<std::filesystem::path>;

/// Checks `images` and `others` as outputs. All names may be empty.
Outputs measure_outputs(FileList images, const FileList& others, const FileList& inputs);

Named<LabelMap> read_labels(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn);

/// One label, where the file is neither zero nor missing.
Named<LabelMap> read_mask(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn);

/// A matrix or a field. A file with a B-spline is sampled on `grid`, which the user names with `grid_setting`.
Transform read_as_one_on(const std::filesystem::path& file, const std::optional<Grid>& grid,
                         const std::string& grid_setting, const Warn& warn);

/// Named after its first file.
Named<Chain> read_named_chain(const FileList& files, const Warn& warn);

}  // namespace voxflow
