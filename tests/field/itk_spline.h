#pragma once

#include <functional>

#include "core/image/volume.h"

namespace voxflow {

/// ITK's B-spline through the voxels, as a function of the voxel index; NaN where ITK counts it as outside.
std::function<double(const Vec3&)> itk_spline(const Volume& volume, int degree);

}  // namespace voxflow
