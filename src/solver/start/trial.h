#pragma once

#include <map>

#include "ops/data_term/features.h"
#include "ops/data_term/windows.h"
#include "solver/align/pose_scorer.h"
#include "solver/start/blank.h"
#include "solver/start/trial_field.h"
#include "solver/terms/data_term.h"

namespace voxflow {

/// One volume of a trial, on the device. Its blank's value is scaled as its voxels are.
struct TrialVolume {
  AlignedVolume aligned;
  std::optional<Blank> blank{};
};

enum class Blanks { Shown, Hidden };

/// How far a trial solves. It never solves the thumbnails' own level, so that level's detail can judge it.
enum class Depth { None, Coarsest, Full };

/// Where a coarse deformable solve from one pose ended.
struct Trial {
  Affine pose;
  Blanks blanks;
  Comparison images;
  Comparison features;
  StoredPlanes field;  ///< On the thumbnails' own level, before the pose.
};

/// Solves between thumbnails of a source's region and of a target, on their features alone, so that the contrasts
/// do not matter. Poses map the source's points to the target's.
class TrialSolver {
 public:
  TrialSolver(const SolverJob& job, TrialVolume source, TrialVolume target);
  TrialSolver(const TrialSolver&) = delete;
  TrialSolver& operator=(const TrialSolver&) = delete;

  Trial run(const Affine& pose, Blanks blanks, Depth depth = Depth::Full);
  /// Under the trial's field, with the blanks as given here.
  FeatureAgreement agreement(const Trial& trial, Blanks blanks);
  /// Of the intensities under the trial's field.
  Similarity similarity(const Trial& trial) const;
  TrialField field_of(const Trial& trial);
  /// That of the same trial in the other direction.
  TrialField reversed(const Trial& trial) const;

  bool has_blanks() const { return source_.volume.blank || target_.volume.blank; }
  /// Of the thumbnails' voxels, in millimetres.
  double spacing() const { return level().fixed.finest_spacing(); }
  double extent() const { return mean_extent(level().fixed); }

 private:
  struct Side {
    TrialVolume volume;
    /// By spacing and blanks.
    std::map<std::pair<double, Blanks>, StoredImage> reductions{};
  };
  struct Thumbnail {
    StoredImage image;
    StoredImage features;
  };

  const Level& level() const { return levels_.back(); }
  StoredImage thumbnail(Side& side, const Grid& grid, const Affine& pose, Blanks blanks);
  const Thumbnail& source_thumbnail(Blanks blanks);
  StoredPlanes solve(const Comparison& features, std::span<const Level> levels, Depth depth) const;
  Planes warped(const Comparison& comparison, const StoredPlanes& field, MaskContext context) const;

  Options options_;
  SolverJob job_;
  Side source_;
  Side target_;
  std::vector<Level> levels_;
  std::map<Blanks, Thumbnail> source_thumbnails_;
  std::optional<std::vector<Vec3>> trusted_points_;
};

}  // namespace voxflow
