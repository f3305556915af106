#pragma once

#include "core/landmarks.h"

namespace voxflow {

enum class FitKind { Shift, Rigid, Similarity };

/// The map of that kind that takes the fixed points closest to the moving ones, by least squares (Kabsch, 1976;
/// Umeyama, 1991). It never mirrors, and turns as little as it can where the points leave that open. There must be at
/// least one pair, and all must be placed.
Affine fit_to_points(const LandmarkPairs& points, FitKind kind);

/// The root of the mean square of the distances that `map` leaves.
double distance_left(const LandmarkPairs& points, const Affine& map);

}  // namespace voxflow
