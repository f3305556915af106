#pragma once
// What the commands that measure share in reading their files.

#include "field/measure/label_map.h"
#include "io/files/output_file.h"
#include "io/image/read.h"

namespace voxflow {

using FileList = std::vector<std::filesystem::path>;

/// Checks `images` and `text` as outputs. All names may be empty.
Outputs measure_outputs(FileList images, const std::filesystem::path& text, const FileList& inputs);

LabelMap read_labels(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn);

/// One label, where the file is neither zero nor missing.
LabelMap read_mask(const std::filesystem::path& file, const ReadOptions& reading, const Warn& warn);

/// By the nearest voxel. Throws a DataError about `file` if that leaves only the background.
LabelMap on_field_grid(Device& device, const LabelMap& stored, const Grid& grid, const std::filesystem::path& file);

/// The whole chain as one field on `grid`.
Field as_field_on(Device& device, Chain chain, const Grid& grid);

}  // namespace voxflow
