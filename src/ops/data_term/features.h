#pragma once
// The self-similarity context, MIND-SSC (Heinrich, Jenkinson, Papież, Brady and Schnabel, 2013): twelve features that
// say how a voxel's surroundings are shaped, whatever their contrast.

#include "ops/data_term/quadratic_form.h"
#include "ops/warp.h"

namespace voxflow {

constexpr int feature_planes = 12;

struct FeatureScale {
  Mat3 offsets;      ///< Column k leads to a neighbour, in voxels, and its negative to the opposite one.
  Vec3 patch;        ///< The Gaussian sigma of the patches, in voxels.
  double eps;        ///< Differences below this count as noise.
  Vec3 smoothing{};  ///< The sigma of a last blur, in voxels.

  /// How far, in voxels, the image must go on beyond the features that are kept.
  Size3 halo() const;
};

Planes self_similarity(Device& device, const Planes& image, const FeatureScale& scale);

/// weight·huber(|warped − fixed|, corner), over the vector of all features.
struct FeatureCost {
  double weight;
  double corner;
  Vec3 rim{};  ///< Only for add_features(): the voxels at each face that do not count.
};

/// Both volumes' features, and what warp() needs to bring them together.
struct FeaturePair {
  const MaskedImage& fixed;
  const MaskedImage& moving;
  const Planes& field;
  Vec3 spacing;
  Affine to_moving;
};

/// Adds that cost to the form. `gradient_scale` is as in linearise().
void add_features(Device& device, const FeaturePair& pair, const Vec3& gradient_scale, const FeatureCost& cost,
                  QuadraticForm& form);

struct FeatureAgreement {
  double correlation = 0;  ///< Pearson's, of the features less each voxel's mean and each feature's mean.
  double share = 0;        ///< Of the fixed image's structure, how much was compared.
  double voxels = 0;       ///< That were compared.
  double structure = 0;    ///< The sum of squares of the fixed features that were compared.
  double energy = 0;       ///< The mean cost over all voxels.
};

FeatureAgreement compare_features(Device& device, const MaskedImage& fixed, const Planes& warped,
                                  const FeatureCost& cost = {0, 1});

}  // namespace voxflow
