#pragma once

#include "solver/registration.h"

namespace voxflow {

/// The fixed volume with the smooth gain and offset that make it look like the moving one under this field. Nothing
/// if their uneven part changes the intensities less than a shift of `faintest` voxels would. Only the pair's first
/// channel and its masks count.
std::optional<Volume> shaded_like_moving(const Pair& pair, const Field& field, double faintest);

}  // namespace voxflow
