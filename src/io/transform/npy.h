#pragma once

#include "io/transform/voxel_array.h"

namespace voxflow {

/// A NumPy .npy file of 32-bit or 64-bit floats.
NumberArray read_npy(const std::filesystem::path& path);

/// The file for an array of 32-bit floats whose last axis is fastest.
std::string npy_content(const NumberArray& array);

}  // namespace voxflow
