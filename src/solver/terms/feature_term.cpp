#include "solver/terms/feature_term.h"

#include <algorithm>
#include <cmath>

#include "ops/data_term/features.h"
#include "solver/pyramid/rescale.h"

namespace voxflow {
namespace {

/// The Huber norm of the difference between the fixed and the warped features.
class FeatureTerm : public DataTerm {
 public:
  FeatureTerm(double weight, double per_octave, double corner, double reach)
      : weight_(weight), per_octave_(per_octave), corner_(corner), reach_(reach) {}

  void add_to(const TermInput& input, QuadraticForm& form) const override {
    const Level& level = input.level;
    add_features(input.device, {input.fixed, input.moving, input.field, level.spacing, input.to_moving},
                 Mat3::diagonal(level.free_axes) * level.in_voxels(1),
                 {input.problem.tau * weight_on(level), corner_, rim_on(level)}, form);
  }

  double energy(const TermInput& input) const override {
    return compare_features(input.device, input.fixed, input.warped(), {weight_on(input.level), corner_}).energy;
  }

 private:
  /// Pooling thins the rim out, and along a thick or short axis it would take too much.
  Vec3 rim_on(const Level& level) const {
    Vec3 rim = level.in_voxels(level.number == 0 ? reach_ : 0);
    for (int axis = 0; axis < 3; ++axis) {
      if (rim[axis] < 1 || 4 * rim[axis] > level.fixed.size[axis]) rim[axis] = 0;
    }
    return rim;
  }

  double weight_on(const Level& level) const { return weight_ * std::pow(per_octave_, level.octave); }

  double weight_;
  double per_octave_;
  double corner_;
  double reach_;
};

}  // namespace

std::shared_ptr<const DataTerm> feature_term(const Options& options, double share) {
  return std::make_shared<FeatureTerm>(share * options.features, options.features_per_octave, options.huber_features,
                                       options.dilation + 2 * options.patch);
}

StoredImage features_of(const SolverJob& job, const StoredImage& image, const Grid& grid, const Level& level,
                        const Mat3& to_world) {
  const Mat3 to_grid = grid.world_to_index().linear * to_world * level.fixed.index_to_world().linear;
  Vec3 reach = level.in_voxels(job.options.dilation);
  for (double& voxels : reach.values) voxels = std::max(voxels, 1.0);
  FeatureScale scale{to_grid * Mat3::diagonal(reach), {}, job.options.feature_eps};
  for (int axis = 0; axis < 3; ++axis) {
    const double voxels_in_unit = norm(Mat3::diagonal(level.in_voxels(1)) * to_grid[axis]);
    scale.patch[axis] = job.options.patch * voxels_in_unit;
    scale.smoothing[axis] = job.options.feature_sigma * voxels_in_unit;
  }
  const auto compute = [&](const Box& box) { return self_similarity(job.device, image.image.load(box), scale); };
  return {StoredPlanes::computed(job, grid.size, feature_planes, job.format, compute, scale.halo()), image.mask};
}

std::shared_ptr<const DataTerm> planes_term(double weight, double per_octave, double corner) {
  return std::make_shared<FeatureTerm>(weight, per_octave, corner, 0);
}

const Level& finest_feature_level(std::span<const Level> levels) {
  while (levels.size() > 1 &&
         std::max(levels.back().fixed.voxels(), levels.back().moving.voxels()) > most_feature_voxels)
    levels = levels.first(levels.size() - 1);
  return levels.back();
}

Comparison feature_comparison(const SolverJob& job, const Comparison& images, std::span<const Level> levels,
                              const Affine& alignment, double share) {
  const Level& level = finest_feature_level(levels);
  const Comparison own = reduced(job, images, level);
  Comparison features{feature_term(job.options, share), features_of(job, own.fixed, level.fixed, level),
                      features_of(job, own.moving, level.moving, level, alignment.linear), level.number};
  if (job.options.fine_features || level.number > 0 || levels.size() == 1) return features;
  Comparison pooled = reduced(job, features, levels[levels.size() - 2]);
  pooled.finest_level = 1;
  return pooled;
}

}  // namespace voxflow
