#pragma once

#include <optional>

#include "core/image/volume.h"

namespace voxflow {

/// The value of the air that a CT's padding stands for. Nothing if it has none, or if `other` shows more than even air
/// in those places, such as a table or an arm: that would be drawn towards the assumed air.
std::optional<float> padded_air(const Volume& volume, const Volume& other);

}  // namespace voxflow
