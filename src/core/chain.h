#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "core/image/volume.h"

namespace voxflow {

/// ITK's B-spline transform: x ↦ bulk(x) + Σ β(x − node) · coefficient. The sum is zero where some node is lacking.
struct Spline {
  Field coefficients;  ///< On the grid of the nodes. With a single slice of them, z plays no part.
  int order = 3;
  Affine bulk{};
  bool is_inverted = false;  ///< Whether it stands for the inverse of that map.
};

/// Takes fixed points to moving points, in LPS millimetres.
using Transform = std::variant<Affine, Field, Spline>;

/// A point passes through the first transform first.
using Chain = std::vector<Transform>;

bool has_spline(const Chain& chain);

/// The chain that undoes this one, unless it holds a field.
std::optional<Chain> exact_inverse(Chain chain);

}  // namespace voxflow
