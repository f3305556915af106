#pragma once

#include <string>
#include <vector>

#include "core/chain.h"

namespace voxflow {

/// One transform as ITK stores it.
struct ItkTransform {
  std::string name;  ///< Such as "Euler3DTransform_double_3_3".
  std::vector<double> parameters{};
  std::vector<double> fixed{};
};

/// One linear transform, field or B-spline, or a CompositeTransform followed by its parts. Neighbouring linear parts
/// become one. A 2D transform leaves z alone.
Chain to_chain(const std::vector<ItkTransform>& transforms);

/// Throws a FileFault for a map that is singular or not finite.
void require_invertible(const Affine& map);

ItkTransform to_itk(const Affine& map);

}  // namespace voxflow
