#pragma once

#include <filesystem>
#include <vector>

namespace voxflow {

/// The moving volume on the fixed grid. ITK alone reads the files, applies the field and interpolates, linearly.
std::vector<float> warp_with_itk(const std::filesystem::path& fixed, const std::filesystem::path& moving,
                                 const std::filesystem::path& field, float fill);

}  // namespace voxflow
