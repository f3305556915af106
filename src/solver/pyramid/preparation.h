#pragma once
// From a volume's voxels to the image and the mask that the solver compares. The steps also serve volumes in blocks.

#include "core/error.h"
#include "core/image/volume.h"
#include "ops/image/histogram.h"
#include "ops/warp.h"
#include "solver/registration.h"

namespace voxflow {

enum class Role { Fixed, Moving };

/// A volume could not be registered. The message does not name it, as the solver sees no file.
struct UnusableVolume : DataError {
  UnusableVolume(Role whose, int which, const std::string& cause) : DataError(cause), role(whose), channel(which) {}
  Role role;
  int channel;
};

/// From a volume's dense voxels to floats on `grid`, with NaN where one is missing or masked out. `volume` gives only
/// their grid and padding, and `mask` may be null.
void unpack_raw(Device& device, const Buffer& dense, const Volume& volume, const Volume* mask, const Grid& grid,
                const Planes& raw);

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
  std::optional<float> air{};  ///< As padded_air() gives it.

  bool has_loose_gaps = false;  ///< So much is missing that shutting out its surroundings could leave too little.

  bool is_blank() const { return low == high; }
};

/// One volume of a pair, whose voxels come as unpack_raw() gives them.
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

/// `raw` lies on `grid` and is lost; it is masked only if the survey says CutOut. `mask` may be null. `image` has a
/// mask unless all voxels are usable, and `scratch` holds one float plane.
void prepare_image(Device& device, const Planes& raw, const Volume* mask, const Grid& grid, const Survey& survey,
                   double sigma, const MaskedImage& image, const Planes& scratch);

struct SurveyedChannel {
  Survey fixed;
  Survey moving;
  double weight;
};

/// How a channel enters the data term.
struct ChannelUse {
  double weight = 1;  ///< The weights of all channels add up to 1, unless all are blank.
  Looseness looseness = Looseness::None;
};

/// A channel with a blank volume says nothing of motion. It gets no weight, and a warning.
std::vector<ChannelUse> plan_channels(const std::vector<SurveyedChannel>& channels, const Warn& warn);

}  // namespace voxflow
