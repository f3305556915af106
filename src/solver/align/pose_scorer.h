#pragma once

#include "ops/align/information.h"
#include "solver/align/region.h"

namespace voxflow {

/// One volume of the alignment, at full resolution. Poses map world points of the source to those of the target.
struct AlignedVolume {
  MaskedImage voxels;
  Region region;
  double contrast;  ///< As in Mass.
};

struct PoseScore {
  double information = 0;
  double overlap = 0;  ///< The share of the source's region that counts.
  /// The information beyond chance, times the root of the overlap. Ranks poses.
  double weighted_information = 0;
  /// Of the information, by each entry of a map that moves the source's points, counted from its region's centre.
  Affine gradient{};
};

/// Scores poses by mutual information, on one level of detail at a time.
class PoseScorer {
 public:
  using Gradient = MutualInformation::Gradient;

  PoseScorer(Device& device, const AlignedVolume& source, const AlignedVolume& target);

  /// Level 0 is the coarsest.
  int levels() const { return static_cast<int>(spacings_.size()); }
  void enter_level(int level);
  /// Of the level's voxels, in millimetres.
  double spacing() const { return spacing_; }

  std::vector<PoseScore> score(std::span<const Affine> poses, Gradient gradient);

 private:
  /// A volume on the finest level, from which the others are made, and on the present one.
  struct Pyramid {
    Region region;
    double contrast;
    MaskedImage finest{};
    MaskedImage level{};
    Affine world_to_level{};
  };

  MaskedImage reduced(const MaskedImage& from, const Size3& size);
  Pyramid pyramid_of(const AlignedVolume& volume);
  Size3 samples_at(double spacing) const;

  Device& device_;
  std::vector<double> spacings_;
  Pyramid source_;
  Pyramid target_;
  Planes samples_;
  MutualInformation mutual_information_;
  double spacing_ = 0;
  Bins bins_{};
};

}  // namespace voxflow
