#pragma once

#include <filesystem>

#include "io/transform/itk_transforms.h"

namespace voxflow {

/// The transforms that ITK has stored in an HDF5 file.
std::vector<ItkTransform> read_hdf5_transforms(const std::filesystem::path& path);

}  // namespace voxflow
