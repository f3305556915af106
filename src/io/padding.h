#pragma once

#include <optional>
#include <span>

namespace voxflow {

/// The value that a CT scanner wrote where it measured nothing: the one that the file declares, or else a lowest value
/// far below air that many voxels share and few come near.
std::optional<float> find_padding(std::span<const float> voxels, std::optional<float> declared);

}  // namespace voxflow
