#pragma once

#include "core/grid.h"
#include "io/output_file.h"

namespace voxflow {

/// Symmetric tensors, given as xx, xy, xz, yy, yz and zz along L, P and S, in the order and with the header by which
/// each format marks them.
void write_tensors(Outputs& outputs, const std::filesystem::path& path, const Grid& grid,
                   const std::array<std::vector<float>, 6>& entries);

}  // namespace voxflow
