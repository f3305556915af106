#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace voxflow {

enum class Align { None, Center, Rigid, Affine };
enum class Residual { Local, AnyContrast, Raw, Mixed };
enum class Update { Compose, Add };
/// Loose edges let blurs see what an organ's mask hides, and what fills a gap of over half a volume. Strict ones shut
/// out all that is hidden or missing, and the voxels that it would spoil.
enum class Edges { Loose, Strict };
enum class Precision { Auto, Float, Half };

/// One count for each pyramid level, coarse to fine. The last is the finest level's; the first serves all coarser ones.
struct PerLevel {
  std::vector<int> counts;

  /// Level 0 is the finest.
  int at(int level) const { return counts[counts.size() - 1 - std::min<std::size_t>(level, counts.size() - 1)]; }
  bool operator==(const PerLevel&) const = default;
};

/// Whether each voxel axis of the fixed file may move.
using Axes = std::array<bool, 3>;

/// White noise in a pair of volumes.
struct Noise {
  double share = 0;  ///< Its deviation, as a share of the intensity range.
  /// The side, in voxels, of the boxes whose means differ from their neighbours' as much by structure as by noise. It
  /// is 1 if single voxels do so already.
  double grain = 1;

  bool is_heavy() const { return grain > 1; }
  bool operator==(const Noise&) const = default;
};

/// The defaults are the preset `motion`. option_table.cpp explains each member.
struct Options {
  std::string preset = "motion";
  Align align = Align::None;
  double align_margin = 0;
  bool one_sided = false;
  Axes axes{true, true, true};
  double search = 0;
  Residual residual = Residual::Local;
  bool rescale = true;
  double clip_percent = 0.1;
  bool share_range = false;
  bool measure_noise = false;
  double image_sigma = 0.38;
  double trend_sigma = 1.25;
  double window = 3.9;
  double eps = 0.01;
  double lambda = 5.7;
  double lambda_per_octave = 0.9;
  double huber_data = 0.45;
  double features = 0;
  double features_per_octave = 1.5;
  double dilation = 2;
  double patch = 0.5;
  double feature_eps = 0.01;
  double feature_sigma = 0;
  double huber_features = 0.4;
  bool fine_features = false;
  double huber_tv = 0.2;
  double tgv = 0;
  double tau = 2.2;
  double keep = 1;
  double keep_sigma = 0.57;
  double step_sigma = 2.7;
  double field_sigma = 0;
  double cap = 0.38;
  Update update = Update::Compose;
  int guards = 1;
  double guard_jacobian = 0.4;
  bool allow_folds = false;
  bool undo_upsampling = true;
  bool match_sharpness = true;
  double ratio = 2;
  double coarsest = 9;
  int max_levels = 32;
  PerLevel warps{{6, 4}};
  PerLevel iterations{{8, 4}};
  Precision precision = Precision::Auto;
  Edges edges = Edges::Loose;  ///< Not the user's to set: register_pair() tries both.
  /// Nor is this. The fixed volume is known to have the moving one's gain and offset, and so takes its range.
  bool has_one_scale = false;
  /// For `auto`: the options that are not `given` are still to be taken from the preset that suits the pair.
  bool chooses = false;
  std::set<std::string> given{};
  std::optional<Noise> noise{};  ///< What they have been suited to.

  bool deforms() const { return std::ranges::max(warps.counts) > 0; }
  bool searches_pose() const { return align == Align::Rigid || align == Align::Affine; }
  bool operator==(const Options&) const = default;
};

}  // namespace voxflow
