#pragma once

#include "ops/iterate.h"
#include "solver/deform/initial_field.h"
#include "solver/problem.h"

namespace voxflow {

struct ChannelImages {
  MaskedImage fixed;
  MaskedImage moving;
  ChannelUse use;
};

/// A level, or a block of one, on the device. `planes.field` holds the start.
struct LevelTask {
  Device& device;
  const Options& options;
  const Level& level;
  LevelPlanes planes;
  std::vector<ChannelImages> channels;
  Affine alignment;
  InitialField initial_field{};
};

/// Improves the field of one level, one warp at a time; docs/method.md describes the steps.
class LevelSolver {
 public:
  explicit LevelSolver(const LevelTask& task);

  /// Forgets the dual variable, which otherwise lasts from warp to warp.
  void restart();
  void warp_once();

  /// The energy of the field as it stands. Costs about half a warp, and does not change the result.
  Energy current_energy();

  const LevelPlanes& planes() const { return planes_; }
  const Planes& fixed_image() const { return channels_[0].fixed.image; }
  void warp_channel(std::size_t channel, const Planes& field, const Planes& warped);

 private:
  void split_off_base();
  Muting muting_of(std::size_t channel) const;
  void linearise_channel(std::size_t channel);
  const Planes& linearise_channels();
  void take_step();

  Device& device_;
  const Options& options_;
  const Level& level_;
  InitialField initial_field_;
  LevelPlanes planes_;
  std::vector<ChannelImages> channels_;
  Affine to_moving_;
  TvL1 terms_;
};

}  // namespace voxflow
