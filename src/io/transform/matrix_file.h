#pragma once

#include "io/files/output_file.h"
#include "io/transform/vector_space.h"

namespace voxflow {

// Four rows of four numbers, in the convention `aladin` or `flirt`. The latter needs both grids.

/// Throws a DataError that names the file.
Affine read_matrix(const std::filesystem::path& path, Convention convention, const PairGrids& grids);

void write_matrix(Outputs& outputs, const std::filesystem::path& path, const Affine& map, Convention convention,
                  const PairGrids& grids);

}  // namespace voxflow
