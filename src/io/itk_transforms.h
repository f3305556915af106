#pragma once

#include <string>
#include <vector>

#include "core/geometry.h"

namespace voxflow {

/// One transform as ITK stores it.
struct ItkTransform {
  std::string name;  ///< Such as "Euler3DTransform_double_3_3".
  std::vector<double> parameters{};
  std::vector<double> fixed{};
};

/// One linear transform, or a CompositeTransform followed by its parts. A 2D transform leaves z alone.
Affine to_affine(const std::vector<ItkTransform>& transforms);

ItkTransform to_itk(const Affine& map);

}  // namespace voxflow
