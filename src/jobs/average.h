#pragma once

#include "core/chain.h"
#include "core/error.h"
#include "device/device.h"
#include "field/measure/average.h"

namespace voxflow {

struct AverageOptions {
  std::vector<double> weights;  ///< One for each input.
  Total total = Total::Mean;
  bool votes = false;
  std::optional<PixelType> type{};  ///< By default floats that hold the result, or for a vote the inputs'.
};

/// The images by which label maps are weighed, voxel by voxel.
struct Fusion {
  Named<Volume> target;                             ///< The image to be labelled.
  std::function<Named<Volume>(std::size_t)> atlas;  ///< The one that this label map belongs to, warped as that is.
};

/// The voxels are asked for one input at a time, so that memory does not grow with their number.
struct AverageInputs : AverageOptions {
  std::vector<Named<ImageLayout>> layouts;
  std::function<Image(std::size_t)> image;
  std::function<Chain(std::size_t)> transform;  ///< In place of `image`, if the inputs hold vectors.
  std::string output_name = "the average";
  std::optional<Grid> reference{};  ///< Without it, all inputs must have the same voxels.
  std::optional<Fusion> fusion{};   ///< For a vote, in place of a reference.
};

Image average_of(Device& device, const AverageInputs& inputs, const Warn& warn);

}  // namespace voxflow
