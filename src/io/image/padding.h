#pragma once

#include <optional>
#include <span>

#include "core/image/image.h"

namespace voxflow {

/// The value that a CT scanner wrote where it measured nothing: the one that the file declares, or else a lowest value
/// far below air that many voxels share and few come near, if the other voxels look like CT.
std::optional<float> find_padding(std::span<const float> voxels, std::optional<float> declared);

/// That of the first frame or channel that has any.
std::optional<float> find_padding(const Image& image, std::optional<float> declared);

}  // namespace voxflow
