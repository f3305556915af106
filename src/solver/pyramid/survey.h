#pragma once

#include "ops/image/histogram.h"
#include "solver/registration.h"

namespace voxflow {

/// What becomes of the voxels that a mask hides.
enum class Hidden {
  None,
  CutOut,   ///< A mask that hides little is there to remove something, such as an implant. They count as missing.
  Context,  ///< Any other chooses where to compare. Blurs and windows still see them, so an organ keeps its edge.
};

/// What preparing a volume needs to know of all its voxels.
struct Survey {
  float low = 0;  ///< These two become 0 and 1.
  float high = 0;
  std::size_t usable_voxels = 0;  ///< Finite, and in the mask.
  Hidden hidden = Hidden::None;
  std::optional<float> air{};   ///< As padded_air() gives it.
  bool has_loose_gaps = false;  ///< So much is missing that shutting out its surroundings could leave too little.
  bool is_complete = false;     ///< No voxel is missing, though a mask may hide some.
  float median = 0;             ///< Only found for `share_range`.

  bool is_blank() const { return low == high; }
  Looseness looseness() const;
};

/// One volume of a pair, whose voxels come as floats on `grid`, with NaN where one is missing or masked out.
struct SurveyTask {
  Role role;
  int channel;
  const Volume& volume;
  const Volume& other;  ///< What it is compared with.
  const Grid& grid;
  PlanesInParts unmasked;
  PlanesInParts masked;  ///< Empty without a mask.
};

/// Throws an UnusableVolume if no voxel is usable.
Survey survey_volume(Device& device, const SurveyTask& task, const Options& options);

}  // namespace voxflow
