#pragma once

#include <string>

#include "core/grid.h"

namespace voxflow {

// The bytes that precede 32-bit floats, as ITK writes them. Several channels are a vector in each voxel.

/// The channels follow one after the other.
std::string nifti_header(const Grid& grid, int channels);
/// The channels are interleaved.
std::string metaimage_header(const Grid& grid, int channels);
/// The channels are interleaved.
std::string nrrd_header(const Grid& grid, int channels);

}  // namespace voxflow
