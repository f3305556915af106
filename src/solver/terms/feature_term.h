#pragma once

#include <span>

#include "solver/terms/data_term.h"

namespace voxflow {

/// Features take twelve times an image's memory, and on levels finer than this they add little.
constexpr std::size_t most_feature_voxels = 1 << 25;

/// The features' term for any twelve planes, which count up to the volume's faces.
std::shared_ptr<const DataTerm> planes_term(double weight, double per_octave, double corner);

/// The finest level that is not too large for them, or else the coarsest.
const Level& finest_feature_level(std::span<const Level> levels);

/// The self-similarity features of a channel's images, with their term. They are computed once, on the finest level
/// that is not huge, and coarser levels pool them, so that fine texture still counts there. `share` is the channel's of
/// all weights.
Comparison feature_comparison(const SolverJob& job, const Comparison& images, std::span<const Level> levels,
                              const Affine& alignment, double share);

/// Those of one image on `grid`, oriented as on the level's fixed grid, which `to_world` takes to the image's world.
StoredImage features_of(const SolverJob& job, const StoredImage& image, const Grid& grid, const Level& level,
                        const Mat3& to_world = {});

std::shared_ptr<const DataTerm> feature_term(const Options& options, double share = 1);

}  // namespace voxflow
